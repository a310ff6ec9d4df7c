/**
 * A schema's own keys and listed strings can be written whatever they hold: a closing tag, or half of a surrogate pair,
 * which a prompt shows as U+FFFD and a model writes so. The reader knows them, and gives them back as they were declared.
 */
import type { Cursor, Reading } from './cursor.js';
import type { Expected } from './expected.js';

export const declaredKeys = (expected: Expected): string[] =>
  expected.flatMap((shape) => (shape.kind === 'object' ? shape.properties.map(({ name }) => name) : []));

export const listedStrings = (expected: Expected): string[] =>
  expected.flatMap((shape) => (shape.kind === 'literal' && typeof shape.value === 'string' ? [shape.value] : []));

/** The one declared text that is written as `text`, or else `text` itself. */
export function asDeclared(text: string, expected: Expected, declared: (expected: Expected) => string[]): string {
  if (!text.includes('\ufffd')) return text;
  const [only, other] = new Set(declared(expected).filter((each) => each.toWellFormed() === text));
  return other === undefined ? (only ?? text) : text;
}

/** Takes the longest of the texts that comes next, with `end` after it. `end` is left unread. */
export function* takeDeclared(cursor: Cursor, texts: readonly string[], end: string): Reading<string | undefined> {
  const words = texts.map((text) => text.toWellFormed() + end).sort((a, b) => b.length - a.length);
  const word = yield* cursor.seesOneOf(words);
  return word === undefined ? undefined : yield* cursor.take(word.length - end.length);
}

/** Keys with only these characters are read rightly without a look at the schema. */
const PLAIN_KEY = /^[\p{L}\p{N}_.-]+$/u;

export const takeDeclaredKey = (cursor: Cursor, expected: Expected, end: string): Reading<string | undefined> =>
  takeDeclared(
    cursor,
    declaredKeys(expected).filter((key) => !PLAIN_KEY.test(key)),
    end,
  );
