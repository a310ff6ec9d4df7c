import type { FieldRequest } from '../field.js';
import { placesOf, type Span, wordsOf } from '../text/words.js';

/**
 * The groups that some words name. A group may be the whole list, and one word may turn its meaning round, so this
 * forgives far less than for an item: one word too many or too few, and none that may be a name.
 */
function groupsNamed(text: string, groups: readonly string[], roleOf: FieldRequest['roleOf']): string[] {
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

/**
 * The group that a message names, by the longest run of its words that names one. It is `unsure` if a word that may be a
 * name follows in the same clause, or stands before it and is not the first, since that may narrow the group, as in "all
 * tasks from last week".
 */
export function groupIn(
  { text, roleOf }: FieldRequest,
  groups: readonly string[],
): (Span & { name: string; unsure: boolean; isExact: boolean }) | undefined {
  const words = wordsOf(text);
  const longest = Math.max(0, ...groups.map((group) => wordsOf(group).length + 1));
  for (let count = longest; count > 0; count--) {
    for (const [first, { start }] of words.slice(0, Math.max(0, words.length - count + 1)).entries()) {
      const { end } = words[first + count - 1];
      const [name] = groupsNamed(text.slice(start, end), groups, roleOf);
      if (name === undefined) continue;
      const [rest] = text.slice(end).split(/\p{Terminal_Punctuation}/u);
      const around = [...(first > 1 ? [words[first - 1]] : []), ...wordsOf(rest)];
      const isExact = placesOf(name, text).length > 0;
      return { start, end, name, isExact, unsure: around.some(({ folded }) => roleOf(folded) === 'name') };
    }
  }
}
