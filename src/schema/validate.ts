/**
 * The validator, which has the last word on every value. It is our own because it must share the mask's patterns,
 * formats and decimal arithmetic, and must run where `eval` is forbidden.
 */
import { LIMITS } from '../limits.js';
import { formatWords } from './format-words.js';
import { canonical, childPointer, isDeeperThan, type JsonObject, typeOf } from './json.js';
import { currentAllowance, withAllowance } from './language/allowance.js';
import { getOrMake } from './memo.js';
import { isMultiple } from './numbers.js';
import { countCodePoints } from './pattern/pattern.js';
import { type Schema, schemasForKey } from './schema.js';
import { branchesFor } from './union-index.js';

/** One way in which a value breaks a schema. `pointer` is a JSON Pointer into the value. */
export interface Violation {
  readonly pointer: string;
  readonly keyword: string;
  readonly message: string;
}

/** More violations than this would help nobody, and a union would multiply them. */
const MAX_VIOLATIONS = 32;
const SHOWN_VALUES = 12;
const TOO_SLOW = 'takes too long to check against its pattern, and must be shorter';

/** Checks a value against every keyword, as the specification has them. */
export function validate(schema: Schema, value: unknown): Violation[] {
  const tooDeep = [{ pointer: '', keyword: 'depth', message: 'is nested too deeply to check' }];
  if (isDeeperThan(value, LIMITS.valueDepth)) return tooDeep;
  try {
    return withAllowance((allowance) => {
      const violations = new Validation().check(schema, value);
      // A test that was given up counts as no match, which under `not` or in a union can let a value pass.
      return violations.length === 0 && allowance.testing < 0
        ? [{ pointer: '', keyword: 'pattern', message: TOO_SLOW }]
        : violations;
    });
  } catch (error) {
    // A long chain of references at each level of a deep value can still use up the stack.
    if (error instanceof RangeError) return tooDeep;
    throw error;
  }
}

/** Collects the violations of one schema by one value. */
class Violations {
  readonly all: Violation[] = [];

  add(keyword: string, message: string, pointer = ''): void {
    if (this.all.length < MAX_VIOLATIONS) this.all.push({ pointer, keyword, message });
  }

  bounds(schema: Schema, size: number, suffix: 'Length' | 'Items' | 'Properties', unit: string): void {
    const [min, max] = [schema[`min${suffix}`] ?? 0, schema[`max${suffix}`] ?? Infinity];
    if (size < min) this.add(`min${suffix}`, `must have at least ${min} ${unit}`);
    if (size > max) this.add(`max${suffix}`, `must have at most ${max} ${unit}`);
  }
}

/** Checks values against subschemas, and remembers each answer for as long as it lives. */
export class Validation {
  /** Without this, nested unions would check a value once for each path to it. */
  private readonly results = new Map<Schema, Map<unknown, Violation[]>>();

  passes(schema: Schema, value: unknown): boolean {
    return this.checkOnce(schema, value).length === 0;
  }

  check(schema: Schema, value: unknown): Violation[] {
    const found = new Violations();
    const type = typeOf(value);
    if (schema.never) found.add('false', 'is not allowed');
    if (type === undefined) found.add('type', 'must be a JSON value');
    else if (
      schema.type &&
      !schema.type.includes(type) &&
      !(schema.type.includes('integer') && Number.isInteger(value))
    ) {
      found.add('type', `must be ${schema.type.join(' or ')}`);
    }
    for (const keyword of ['enum', 'const'] as const) {
      const values = schema[keyword];
      if (type && values && !values.has(canonical(value))) found.add(keyword, `must be ${listed(values)}`);
    }
    if (type === 'number') checkNumber(schema, value as number, found);
    else if (type === 'string') checkString(schema, value as string, found);
    else if (type === 'array') this.checkArray(schema, value as unknown[], found);
    else if (type === 'object') this.checkObject(schema, value as JsonObject, found);
    this.checkCombinations(schema, value, found);
    return found.all;
  }

  private checkOnce(schema: Schema, value: unknown): Violation[] {
    const results = getOrMake(this.results, schema, () => new Map<unknown, Violation[]>());
    return getOrMake(results, value, () => this.check(schema, value));
  }

  private checkInPlace(schema: Schema, value: unknown, found: Violations): void {
    for (const { keyword, message, pointer } of this.checkOnce(schema, value)) found.add(keyword, message, pointer);
  }

  /** `keyword` is to blame if the member's schema is `false`. */
  private checkMember(schema: Schema, value: unknown, key: string | number, keyword: string, found: Violations): void {
    for (const violation of this.check(schema, value)) {
      found.add(
        schema.never ? keyword : violation.keyword,
        violation.message,
        childPointer('', key) + violation.pointer,
      );
    }
  }

  private checkArray(schema: Schema, items: unknown[], found: Violations): void {
    const { prefixItems, contains, minContains = 1, maxContains = Infinity, unevaluatedItems } = schema;
    found.bounds(schema, items.length, 'Items', 'items');
    for (const [index, item] of items.entries()) {
      const itemSchema = prefixItems?.[index] ?? schema.items;
      if (itemSchema) this.checkMember(itemSchema, item, index, prefixItems?.[index] ? 'prefixItems' : 'items', found);
      else if (unevaluatedItems && !this.evaluates(schema, items, index, true))
        this.checkMember(unevaluatedItems, item, index, 'unevaluatedItems', found);
    }
    if (schema.uniqueItems && new Set(items.map(canonical)).size < items.length)
      found.add('uniqueItems', 'must not repeat an item');
    if (!contains) return;
    const count = items.filter((item) => this.passes(contains, item)).length;
    if (count < minContains)
      found.add(
        schema.minContains ? 'minContains' : 'contains',
        `must have at least ${minContains} items that fit "contains"`,
      );
    if (count > maxContains) found.add('maxContains', `must have at most ${maxContains} items that fit "contains"`);
  }

  private checkObject(schema: Schema, object: JsonObject, found: Violations): void {
    const { propertyNames, unevaluatedProperties } = schema;
    const keys = Object.keys(object);
    const isMissing = (name: string): boolean => !Object.hasOwn(object, name);
    found.bounds(schema, keys.length, 'Properties', 'properties');
    for (const name of schema.required?.filter(isMissing) ?? [])
      found.add('required', `must have the property "${name}"`);
    for (const key of keys) {
      for (const member of schemasForKey(schema, key)) {
        const named = member === schema.properties?.get(key) ? 'properties' : 'patternProperties';
        this.checkMember(
          member,
          object[key],
          key,
          member === schema.additionalProperties ? 'additionalProperties' : named,
          found,
        );
      }
      if (unevaluatedProperties && !this.evaluates(schema, object, key, true))
        this.checkMember(unevaluatedProperties, object[key], key, 'unevaluatedProperties', found);
      const [badName] = propertyNames ? this.checkOnce(propertyNames, key) : [];
      if (badName) found.add('propertyNames', `has a name that ${badName.message}`, childPointer('', key));
      for (const name of schema.dependentRequired?.get(key)?.filter(isMissing) ?? []) {
        found.add('dependentRequired', `must have the property "${name}", since it has "${key}"`);
      }
      const dependent = schema.dependentSchemas?.get(key);
      if (dependent) this.checkInPlace(dependent, object, found);
    }
  }

  private checkCombinations(schema: Schema, value: unknown, found: Violations): void {
    const { allOf, anyOf, oneOf, not } = schema;
    for (const part of allOf ?? []) this.checkInPlace(part, value, found);
    if (anyOf && !branchesFor(anyOf, value).some((branch) => this.passes(branch, value)))
      found.add('anyOf', this.explainUnion(anyOf, value));
    if (oneOf) {
      const fitting = branchesFor(oneOf, value).filter((branch) => this.passes(branch, value)).length;
      if (fitting !== 1)
        found.add('oneOf', fitting === 0 ? this.explainUnion(oneOf, value) : 'must fit only one of its alternatives');
    }
    if (not && this.passes(not, value)) found.add('not', 'must not fit the schema under "not"');
    const consequence = schema.if && (this.passes(schema.if, value) ? schema.then : schema.else);
    if (consequence) this.checkInPlace(consequence, value, found);
  }

  /** Names a fault of the branch that comes closest: one of the right type, with the fewest faults. */
  private explainUnion(branches: readonly Schema[], value: unknown): string {
    const distance = (faults: Violation[]): number =>
      faults[0].keyword === 'type' && faults[0].pointer === '' ? MAX_VIOLATIONS : faults.length;
    const [closest] = branches.map((branch) => this.checkOnce(branch, value)).sort((a, b) => distance(a) - distance(b));
    return `must fit one of its alternatives${closest ? ` (for the closest, ${closest[0].pointer || 'it'} ${closest[0].message})` : ''}`;
  }

  /**
   * Whether the schema, or a subschema that the container fits, has its say on one member, as `unevaluatedItems` and
   * `unevaluatedProperties` need to know. `isAsking` is set for the schema that has that keyword, which must not count
   * it.
   */
  private evaluates(
    schema: Schema,
    container: unknown[] | JsonObject,
    key: string | number,
    isAsking = false,
  ): boolean {
    const isDirect =
      typeof key === 'string'
        ? schemasForKey(schema, key).length > 0 || (!isAsking && schema.unevaluatedProperties)
        : (schema.prefixItems?.[key] ?? schema.items) ||
          (!isAsking && schema.unevaluatedItems) ||
          (schema.contains && this.passes(schema.contains, (container as unknown[])[key]));
    if (isDirect) return true;
    const { allOf = [], anyOf = [], oneOf = [], dependentSchemas = [] } = schema;
    const conditional = !schema.if ? [] : this.passes(schema.if, container) ? [schema.if, schema.then] : [schema.else];
    const dependent = [...dependentSchemas]
      .filter(([name]) => typeof key === 'string' && Object.hasOwn(container, name))
      .map(([, part]) => part);
    return [...allOf, ...anyOf, ...oneOf, ...conditional, ...dependent].some(
      (part) => part && this.passes(part, container) && this.evaluates(part, container, key),
    );
  }
}

function checkNumber(schema: Schema, value: number, found: Violations): void {
  const {
    minimum = -Infinity,
    maximum = Infinity,
    exclusiveMinimum = -Infinity,
    exclusiveMaximum = Infinity,
    multipleOf,
  } = schema;
  if (value < minimum) found.add('minimum', `must be at least ${minimum}`);
  if (value > maximum) found.add('maximum', `must be at most ${maximum}`);
  if (value <= exclusiveMinimum) found.add('exclusiveMinimum', `must be above ${exclusiveMinimum}`);
  if (value >= exclusiveMaximum) found.add('exclusiveMaximum', `must be below ${exclusiveMaximum}`);
  if (multipleOf && !isMultiple(value, multipleOf)) found.add('multipleOf', `must be a multiple of ${multipleOf}`);
}

function checkString(schema: Schema, text: string, found: Violations): void {
  const { pattern, patternWords, format, minLength, maxLength } = schema;
  if ((minLength ?? maxLength) !== undefined) found.bounds(schema, countCodePoints(text), 'Length', 'characters');
  // A pattern beside a format most often spells it out, and would only bury the format's words.
  if (format && !format.test(text)) found.add('format', `must be ${formatWords(format.name, pattern)}`);
  else if (pattern && !pattern.test(text)) {
    const wanted = patternWords ? `be ${patternWords}` : `match the pattern ${pattern.shown}`;
    found.add('pattern', currentAllowance().testing < 0 ? TOO_SLOW : `must ${wanted}`);
  }
}

function listed(values: ReadonlyMap<string, unknown>): string {
  const shown: string[] = [];
  for (const text of values.keys())
    if (shown.push(text) > SHOWN_VALUES) return `one of ${values.size} listed values, such as ${shown.join(', ')}`;
  return shown.length === 1 ? shown[0] : `one of ${shown.join(', ')}`;
}
