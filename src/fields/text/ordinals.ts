/// <reference path="../recognizers-text.d.ts" />
import type { FieldRequest } from '../field.js';
import { type Locale, localesOf } from './languages.js';
import { overlap, type Span, wordsOf } from './words.js';

const CULTURES: Record<string, string> = {
  en: 'en-us',
  es: 'es-es',
  fr: 'fr-fr',
  ja: 'ja-jp',
  pt: 'pt-br',
  zh: 'zh-cn',
};

/** The names that Recognizers-Text has for those of the languages whose numbers it reads. */
export const culturesOf = (locale: Locale): string[] => [
  ...new Set(localesOf(locale).flatMap(({ language }) => CULTURES[language] ?? [])),
];

/**
 * The place in a list that words such as "the second one" or "2" give, as an index for `at`, with the words that give it.
 * There is none if any other word may be a name.
 */
export async function placeIn(
  text: string,
  locale: Locale,
  roleOf: FieldRequest['roleOf'],
): Promise<(Span & { index: number }) | undefined> {
  const words = wordsOf(text);
  const names = words.filter(({ folded }) => roleOf(folded) === 'name');
  const [only] = names;
  if (names.length === 1 && /^[1-9]\d?$/.test(only.folded)) return { ...only, index: Number(only.folded) - 1 };
  if (names.length > 1) return undefined;

  const { recognizeOrdinal } = await import('@microsoft/recognizers-text-number/dist/recognizers-text-number.es5.js');
  for (const culture of culturesOf(locale)) {
    const [found] = recognizeOrdinal(text, culture);
    const span = found && { start: found.start, end: found.end + 1 };
    // It gives 0 for "last".
    if (span && names.every((word) => overlap(word, span))) return { ...span, index: found.resolution.value - 1 };
  }
  return undefined;
}
