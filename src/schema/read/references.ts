import { childPointer, isObject, type JsonObject } from '../json.js';
import { schemaError } from '../schema.js';

/** A place in a schema document. */
interface Location {
  readonly value: unknown;
  readonly pointer: string;
}

/** Stands in for the address of a document that names none. Nothing is ever fetched. */
const DEFAULT_BASE = 'schema://toolmask/root';
/** Keywords whose values are data, in which `$id` means nothing. */
const DATA = new Set(['enum', 'const', 'default', 'examples']);
/** Keywords whose values are keyed by the author's own names. */
const NAMED = new Set(['properties', 'patternProperties', 'definitions', '$defs', 'dependentSchemas', 'dependencies']);

/** Resolves `$ref` and `$dynamicRef` within one document. */
export class References {
  private readonly root: Location;
  /** Documents by their address, and anchors by their address and name. */
  private readonly named = new Map<string, Location>();
  private readonly dynamicAnchors = new Map<string, Map<string, Location>>();
  private readonly bases = new Map<unknown, string>();
  /** From draft 6 on, `id` is an annotation, and must not change what `#` means below it. */
  private readonly readsId: boolean;

  /** Up to draft 7, `$ref` hides its siblings, `$id` among them. */
  constructor(document: unknown, refHidesSiblings: boolean) {
    this.root = { value: document, pointer: '' };
    this.readsId = !/draft(-0[67]|\/20)/.test(String((document as JsonObject).$schema));
    this.named.set(DEFAULT_BASE, this.root);
    const queue = [{ ...this.root, base: DEFAULT_BASE, isSchema: true }];
    for (const { value, pointer, base: outer, isSchema } of queue) {
      if (typeof value !== 'object' || value === null || this.bases.has(value)) continue;
      const hasKeywords = isSchema && isObject(value);
      const isHidden = refHidesSiblings && pointer !== '' && '$ref' in value;
      const base = hasKeywords && !isHidden ? this.register(value, pointer, outer) : outer;
      this.bases.set(value, base);
      for (const [key, child] of Object.entries(value)) {
        if (typeof child !== 'object' || (hasKeywords && DATA.has(key))) continue;
        queue.push({
          value: child,
          pointer: childPointer(pointer, key),
          base,
          isSchema: !(hasKeywords && NAMED.has(key)),
        });
      }
    }
  }

  resolve(reference: string, from: Location): Location {
    const [address, fragment] = split(reference, this.bases.get(from.value) ?? DEFAULT_BASE);
    const resource = this.named.get(address);
    if (!resource) {
      throw schemaError(
        'invalid-schema',
        from.pointer,
        `refers to "${reference}", which is outside it. Nothing is fetched: copy that schema into $defs.`,
      );
    }
    const find = (within: Location): Location | undefined =>
      /^(\/|$)/.test(fragment) ? follow(within, fragment) : this.named.get(`${address}#${fragment}`);
    // Generators often give each subschema an `id`, yet still write pointers from the root.
    const target = find(resource) ?? (reference.startsWith('#') ? find(this.root) : undefined);
    if (!target)
      throw schemaError(
        'invalid-schema',
        from.pointer,
        `refers to "${reference}", which does not exist. Define it or correct the reference.`,
      );
    return target;
  }

  /** The outermost anchor wins, so the target is fixed where the root has one or there is no other. */
  resolveDynamic(reference: string, from: Location): Location {
    const first = this.resolve(reference, from);
    const name = split(reference, DEFAULT_BASE)[1];
    const anchors = this.dynamicAnchors.get(name);
    if (!anchors || anchors.size === 1 || (first.value as JsonObject).$dynamicAnchor !== name) return first;
    const outermost = anchors.get(this.bases.get(this.root.value) as string);
    if (!outermost)
      throw schemaError(
        'invalid-schema',
        from.pointer,
        'has a $dynamicRef whose target depends on the path taken to it. Use $ref.',
      );
    return outermost;
  }

  /** Notes the names that a schema gives itself, and returns its base address. */
  private register(value: JsonObject, pointer: string, outer: string): string {
    const location = { value, pointer };
    const name = (key: string): unknown => this.named.has(key) || this.named.set(key, location);
    const id = value.$id ?? (this.readsId || pointer === '' ? value.id : undefined);
    const [base, fragment] = typeof id === 'string' ? split(id, outer) : [outer, ''];
    name(base);
    for (const anchor of [fragment, value.$anchor, value.$dynamicAnchor]) if (anchor) name(`${base}#${anchor}`);
    if (typeof value.$dynamicAnchor === 'string') {
      this.dynamicAnchors.set(
        value.$dynamicAnchor,
        (this.dynamicAnchors.get(value.$dynamicAnchor) ?? new Map()).set(base, location),
      );
    }
    return base;
  }
}

/** A reference's absolute address, and its fragment. */
function split(reference: string, base: string): [address: string, fragment: string] {
  const hash = reference.includes('#') ? reference.indexOf('#') : reference.length;
  const address = reference.slice(0, hash);
  const fragment = reference.slice(hash + 1);
  return [
    address === '' ? base : URL.canParse(address, base) ? new URL(address, base).href : address,
    decodeFragment(fragment),
  ];
}

function decodeFragment(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    // A bare percent sign stands for itself.
    return fragment;
  }
}

function follow(from: Location, pointer: string): Location | undefined {
  let { value } = from;
  for (const segment of pointer.split('/').slice(1)) {
    const key = segment.replaceAll('~1', '/').replaceAll('~0', '~');
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as JsonObject)[key];
  }
  return { value, pointer: from.pointer + pointer };
}
