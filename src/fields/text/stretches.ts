import { type Edge, explore, type Language } from '../../schema/language/language.js';
import { ANY_TEXT } from '../../schema/language/operations.js';
import { codePointOf } from '../../schema/language/ranges.js';
import { getOrMake } from '../../schema/memo.js';
import { wordsOf } from './words.js';

/**
 * The longest message that the mask follows. In a longer one the model writes freely, and whatever it writes that is not
 * in the message still counts as nothing.
 */
const MASKED_LENGTH = 2000;

/**
 * Every stretch of a text that starts and ends between words, in either case. A state is the set of places at which
 * what was written so far may end. Two such sets are nested or disjoint, so there are only about as many as characters.
 */
export function stretchesOf(message: string): Language {
  if (message.length > MASKED_LENGTH) return ANY_TEXT;
  const text = message.toWellFormed();
  const inWord = new Set(wordsOf(text).flatMap(({ start, end }) => range(start + 1, end)));
  const isBlank = (at: number): boolean => /\s/.test(text[at]);
  const starts = range(0, text.length).filter((at) => !inWord.has(at) && !isBlank(at) && !isSecondHalf(text, at));
  const START: readonly number[] = [];

  const language = explore<readonly number[]>({
    start: START,
    key: (places) => places.join(),
    accepts: (places) => places.some((at) => !inWord.has(at) && !isBlank(at - 1)),
    edges(places) {
      const next = new Map<number, number[]>();
      for (const at of places === START ? starts : places.filter((place) => place < text.length)) {
        const character = String.fromCodePoint(text.codePointAt(at) as number);
        for (const code of spellings(character)) getOrMake(next, code, () => []).push(at + character.length);
      }
      return [...next].sort(([a], [b]) => a - b).map(([code, to]): Edge<number[]> => [code, code, to]);
    },
  });
  return language ?? ANY_TEXT;
}

const range = (start: number, end: number): number[] => Array.from({ length: end - start }, (_, at) => start + at);

const isSecondHalf = (text: string, at: number): boolean => (text.codePointAt(at - 1) ?? 0) > 0xffff;

/** Models capitalise what they copy, or the reverse. */
function spellings(character: string): Set<number> {
  const cases = [character, character.toLowerCase(), character.toUpperCase()];
  return new Set(cases.filter(({ length }) => length === character.length).map(codePointOf));
}
