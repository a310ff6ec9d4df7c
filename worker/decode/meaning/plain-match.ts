/**
 * Decides whether what a model wrote plainly names one of the allowed values. A wrong match runs a call on the wrong
 * thing, whereas a missed one only costs a retry. So words are never dropped on a guess: `Virginia` is not `West Virginia`.
 */
import type { Scalar } from '../../../src/mask/layout.js';

/** Words, numbers, and the signs that tell `C` from `C++`, `A+` from `A-` and `5` from `-5`. */
const PIECE = /[\p{L}\p{M}]+|\p{N}+(?:[.,]\p{N}+)*|[+#%<>=\p{Sc}]|(?<![\p{L}\p{N}])-(?=\p{N})|(?<=\p{L})-$/gu;
const ACCENTS_AND_EMOJI_MARKS = /[\u0300-\u036f]|\ufe0f|\u20e3/g;
const ARTICLE = /(?<=^|\s)(?:an?|the|my)\s+(?=\S)/g;
/** A label that punctuation sets off: `[Home] `, `Work: `, `TODO - `, `#12 `, `3. `, or ` (urgent)` at the end. */
const LABEL_BEFORE = /^[^\p{L}\p{N}]*?(?:\[[^\]]*\]|\([^)]*\)|#\S+|\d+[.)]|.{1,24}?(?::|\s[-–—|/>·]))\s+/u;
const LABEL_AFTER = /\s+(?:\[[^\]]*\]|\([^)]*\)|#\S+)$/;
const MOST_NEAR = 3;
const TRUTHS: Record<string, boolean> = { yes: true, no: false, 1: true, 0: false };

const fold = (value: Scalar): string =>
  String(value).normalize('NFKD').replace(ACCENTS_AND_EMOJI_MARKS, '').toLowerCase();

export const wordsOf = (value: Scalar): string[] => fold(value).match(PIECE) ?? [];

/** Numbers keep their gaps, so that `1 2` is not `12`. */
const lettersOf = (value: Scalar): string =>
  wordsOf(value)
    .join(' ')
    .replace(/(?<!\d) | (?!\d)/g, '');

const gistOf = (value: Scalar): string => lettersOf(fold(value).replace(ARTICLE, ''));

function withoutLabels(value: Scalar): string[] {
  const start = String(value).replace(LABEL_BEFORE, '');
  return [start, String(value).replace(LABEL_AFTER, ''), start.replace(LABEL_AFTER, '')];
}

/** The one listed value that `meant` names, if there is just one. The strictest test that any value passes decides. */
export function plainMatch(meant: Scalar, listed: readonly Scalar[]): Scalar | undefined {
  const [folded, letters, gist] = [fold(meant).trim(), lettersOf(meant), gistOf(meant)];
  const tests: ((value: Scalar) => boolean)[] = [
    (value) => value === meant,
    (value) => fold(value).trim() === folded,
    (value) => letters !== '' && lettersOf(value) === letters,
    (value) => gist !== '' && gistOf(value) === gist,
    (value) => gist !== '' && withoutLabels(value).map(gistOf).includes(gist),
    (value) => value === TRUTHS[folded],
  ];
  const matches = tests.map((test) => listed.filter(test)).find((passed) => passed.length > 0);
  return matches?.length === 1 ? matches[0] : undefined;
}

/** The few listed values that have all of the meant one's words but for a label, to put to the model as a question. */
export function nearValues(meant: Scalar, listed: readonly Scalar[]): string[] {
  const words = wordsOf(fold(withoutLabels(meant)[2]).replace(ARTICLE, ''));
  const near = listed
    .filter((value) => typeof value === 'string')
    .filter((value) => words.every((word) => wordsOf(value).includes(word)));
  return words.length > 0 && near.length <= MOST_NEAR ? near : [];
}
