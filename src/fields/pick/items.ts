import { ToolmaskError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { memoise } from '../../schema/memo.js';
import { NameIndex } from '../text/name-index.js';

export type Id = string | number;

/** How an app's items are told apart and named. */
export interface Naming<Item> {
  label?(item: Item): unknown;
  id?(item: Item): Id;
}

/** A pick's items as they are now. */
export interface Listing<Item> {
  readonly items: readonly Item[];
  readonly names: readonly (readonly string[])[];
  readonly byId: ReadonlyMap<unknown, Item>;
  index(): NameIndex;
}

/** Several tools pick from one list, and it seldom changes between a message and the next. */
const indexed = memoise<NameIndex>(8);

const invalid = (problem: string): ToolmaskError => new ToolmaskError('invalid-tool', problem);

export function namesOf<Item>(item: Item, { label }: Naming<Item>): string[] {
  const given: unknown[] = [label ? label(item) : typeof item === 'number' ? String(item) : item].flat();
  // An optional name, such as a nickname, may be missing.
  const names = given.filter((name) => name !== undefined && name !== null && name !== '');
  if (names.every((name) => typeof name === 'string')) return names;
  throw invalid(
    label ? '`label` must give a string, or several.' : 'Its items are not strings, so it needs a `label`.',
  );
}

export function idOf<Item>(item: Item, naming: Naming<Item>): Id {
  const id = naming.id ? naming.id(item) : ((item as { id?: unknown } | undefined)?.id ?? namesOf(item, naming)[0]);
  if (typeof id === 'string' || Number.isFinite(id)) return id as Id;
  throw invalid('An item has an id that is no string or number. Give `id`, a function that makes one.');
}

export function listingOf<Item>(given: Iterable<Item>, naming: Naming<Item>): Listing<Item> {
  if (typeof given !== 'object' || !given?.[Symbol.iterator]) throw invalid('Its items must be a list.');
  const items = [...new Set(given)];
  if (items.length > LIMITS.pickItems) {
    throw new ToolmaskError('limit-exceeded', `It has ${items.length} items. Offer at most ${LIMITS.pickItems}.`);
  }
  const names = items.map((item) => namesOf(item, naming));
  const byId = new Map<unknown, Item>();
  for (const item of items) {
    const id = idOf(item, naming);
    if (byId.has(id)) throw invalid(`Two items have the id ${JSON.stringify(id)}. Give each an \`id\` of its own.`);
    byId.set(id, item);
  }
  return { items, names, byId, index: () => indexed(JSON.stringify(names), () => new NameIndex(names)) };
}
