/**
 * Decides whether what a model wrote is an allowed value in another spelling. A wrong match runs a call on the wrong
 * thing, whereas a missed one only costs a retry. So two texts match only if no reader could hold them to differ: every
 * word, sign and accent counts, and so does the case of anything that may be a symbol, as in `mW` and `MW`.
 */
import type { Scalar } from '../../../src/mask/layout.js';

/** What stands for a space in `inProgress`, `in_progress`, `tier_1` and `in-progress`. */
const JOINER = /(?<=\p{Ll}{2})(?=\p{Lu}\p{Ll})|(?<=\p{L})_(?=[\p{L}\p{N}])|(?<=\p{L}{2})-(?=\p{L}{2})|\s+/gu;
/**
 * A word in small letters, in capitals or with a capital first. One that a sign touches is part of a path or a code, and
 * one after a number may be its unit.
 */
const WORD = /(?<=^|(?<!\p{N}) |[[("])(?:\p{Lu}?[\p{Ll}\p{M}']+|\p{Lu}[\p{Lu}\p{M}']*)(?=$|[ \])":,!?])/gu;
/** A text with no longer word than this may be a symbol. A little more, if it may start with milli or mega. */
const SYMBOL = /^(?!.*\p{L}{3})|^m\p{L}{2,3}$/isu;
/** A capital inside a short word, as in `kJ`, shows a list of symbols. */
const MIXED_SYMBOL = /^(?=\p{L}{2,4}$).*(?:\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll})/u;
const EMOJI = '[\\p{Extended_Pictographic}\\p{Regional_Indicator}\\p{Emoji_Modifier}\\ufe0f\\u200d]+';
const ORNAMENT = new RegExp(`^${EMOJI} (?=.*\\p{L})|(?<=\\p{L}.*) ${EMOJI}$`, 'gu');
/** No symbol is this long, so a word of this length may be offered in any case, as `GitHub` is for `github`. */
const LONG_WORD = /\p{L}{5,}/gu;
/** A model that copies an item often gives it its neighbour's label or number. */
const LABEL = /^(?:\[[^\]]*\]|\d+\.) /;
const MOST_NEAR = 3;

const tidy = (value: Scalar): string => String(value).normalize('NFC').replaceAll('’', "'").trim();

/** Texts that say the same have the same form. */
function formOf(value: Scalar): string {
  const text = tidy(value).replace(JOINER, ' ');
  return SYMBOL.test(text) ? text : text.replace(WORD, (word) => word.toLowerCase());
}

/** A text without any emoji that stands apart from its words. */
export const withoutOrnament = (text: string): string => text.replace(ORNAMENT, '');

export const saysTheSame = (one: string, other: string): boolean => formOf(one) === formOf(other);

/**
 * The one listed value that `meant` is, if there is just one. The strictest test that any value passes decides. A model
 * may leave out an emoji that stands apart from a value's words, but one that it wrote counts.
 */
export function plainMatch(meant: string, listed: readonly Scalar[]): Scalar | undefined {
  const form = formOf(meant);
  const areSymbols = listed.some((value) => MIXED_SYMBOL.test(String(value)));
  const tests: ((value: Scalar) => boolean)[] = [
    (value) => tidy(value) === tidy(meant),
    (value) => !areSymbols && formOf(value) === form,
    (value) => !areSymbols && formOf(withoutOrnament(tidy(value))) === form,
  ];
  const matches = tests.map((test) => listed.filter(test)).find((passed) => passed.length > 0);
  return matches?.length === 1 ? matches[0] : undefined;
}

/**
 * The few listed values that have all of the meant one's words but for a label, to put to the model as a question. A small model takes
 * what it is offered, so a value that differs in a sign or a symbol is not among them.
 */
export function nearValues(meant: string, listed: readonly Scalar[]): string[] {
  const wordsOf = (text: string): string[] =>
    formOf(text.replace(LONG_WORD, (word) => word.toLowerCase()))
      .normalize('NFD')
      .replace(/\p{M}/gu, '')
      .match(/[^ [\]():,]+/g) ?? [];
  const words = wordsOf(withoutOrnament(meant).replace(LABEL, ''));
  const near = listed
    .filter((value) => typeof value === 'string')
    .filter((value) => words.every((word) => wordsOf(value).includes(word)));
  return words.length > 0 && near.length <= MOST_NEAR ? near : [];
}
