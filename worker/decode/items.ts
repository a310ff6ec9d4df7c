import type { Item } from './backend.js';

/** How much of the context the items take. */
export function countTokens(items: readonly Item[]): number {
  return items.reduce<number>((sum, item) => sum + (typeof item === 'number' ? 1 : item.tokens), 0);
}

export function countPositions(items: readonly Item[]): number {
  return items.reduce<number>((sum, item) => sum + (typeof item === 'number' ? 1 : item.positions), 0);
}

/** How many items both lists start with. */
export function sharedLength(a: readonly Item[], b: readonly Item[]): number {
  const most = Math.min(a.length, b.length);
  let length = 0;
  while (length < most && isSame(a[length], b[length])) length++;
  return length;
}

function isSame(a: Item, b: Item): boolean {
  if (typeof a === 'number' || typeof b === 'number') return a === b;
  return a.image === b.image && a.index === b.index;
}
