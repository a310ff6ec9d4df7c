import type { Request } from '../field.js';
import { wordsOf } from '../text/words.js';

/**
 * The groups that some words name. A group may be the whole list, and one word may turn its meaning round, so this
 * forgives far less than for an item: one word too many or too few, and none that may be a name.
 */
export function groupsNamed(text: string, groups: readonly string[], roleOf: Request['roleOf']): string[] {
  const said = wordsOf(text).map(({ folded }) => folded);
  const distances = groups.map((group) => {
    const own = wordsOf(group).map(({ folded }) => folded);
    const extra = said.filter((word) => !own.includes(word));
    const missing = own.filter((word) => !said.includes(word));
    // Without a word that says which, "the tasks" is not "all tasks".
    const isTold = own.some((word) => roleOf(word) === 'name') || missing.length === 0;
    const isHarmless = extra.every((word) => roleOf(word) === 'small') && missing.every((w) => roleOf(w) !== 'name');
    return isTold && isHarmless ? extra.length + missing.length : Infinity;
  });
  const least = Math.min(...distances, 1);
  return groups.filter((_, at) => distances[at] === least);
}
