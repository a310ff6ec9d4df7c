import { getOrMake } from '../../schema/memo.js';
import type { NamedField } from '../field.js';
import { likelyLocales, localesOf } from '../text/languages.js';
import { overlap, placesOf, quotedIn, type Span, wordsOf } from '../text/words.js';

export interface Clause extends Span {
  /** What parts it from the clause before: a sentence's end, a word such as "and", or only a comma or a colon. */
  readonly after: 'stop' | 'and' | 'comma';
}

/** Punctuation ends a clause unless it stands inside a number or an address. A sign between spaces does too. */
const BREAK = /\p{Terminal_Punctuation}+(?![\p{sc=Latin}\p{N}])|\n|(?<=\s)[+&](?=\s)|(?<=\s)\p{Pd}(?=\s)/gu;

const conjunctions = new Map<string, string>();

/** A language's word for "and", from how it writes a list. */
const conjunctionIn = ({ language }: Intl.Locale): string =>
  getOrMake(conjunctions, language, () => new Intl.ListFormat(language).formatToParts(['1', '2'])[1].value.trim());

/** Cuts a message at its punctuation and at "and", but not inside quotation marks or any of the `whole` spans. */
export async function clausesOf(
  text: string,
  fields: readonly NamedField[],
  whole: readonly Span[],
): Promise<Clause[]> {
  // A Dutch "en" is no "and" in Spanish.
  const locales = await likelyLocales(
    fields.flatMap(({ locale }) => localesOf(locale)),
    text,
  );
  const spansOf = (pattern: RegExp) =>
    [...text.matchAll(pattern)].map(({ 0: found, index }) => ({ start: index, end: index + found.length, found }));
  const kindOf = (sign: string): Clause['after'] =>
    /[+&]/.test(sign) ? 'and' : /[\p{Sentence_Terminal};\n]/u.test(sign) ? 'stop' : 'comma';
  const kept = [...whole, ...quotedIn(text)];
  const words = wordsOf(text);
  const breaks = [
    ...spansOf(BREAK).map(({ found, ...span }) => ({ ...span, kind: kindOf(found) })),
    ...[...new Set(locales.map(conjunctionIn))]
      .flatMap((word) => placesOf(word, text, words))
      .map((span) => ({ ...span, kind: 'and' as const })),
  ]
    .filter((span) => !kept.some((other) => overlap(other, span)))
    .sort((a, b) => a.start - b.start);

  const clauses: Clause[] = [];
  let [start, after]: [number, Clause['after']] = [0, 'comma'];
  for (const each of [...breaks, { start: text.length, end: text.length, kind: 'stop' as const }]) {
    const isEmpty = !words.some((word) => overlap(word, { start, end: each.start }));
    // A question mark belongs to its clause.
    if (!isEmpty) clauses.push({ start, end: each.kind === 'stop' ? each.end : each.start, after });
    if (!isEmpty || after === 'comma') after = each.kind;
    start = each.end;
  }
  return clauses;
}
