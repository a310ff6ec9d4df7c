/// <reference path="./recognizers-text.d.ts" />
import { BOOLEAN, checkOptions, type Rule } from '../options.js';
import { FIELD_RULES, type Field, type FieldOptions, field, LOCALE, type Mention } from './field.js';
import { type Locale, localesOf } from './text/languages.js';
import { culturesOf } from './text/ordinals.js';
import { overlap } from './text/words.js';

export interface NumberOptions<Optional extends boolean = boolean> extends FieldOptions<number, Optional> {
  /** A number outside these bounds is not the field's. */
  readonly min?: number;
  readonly max?: number;
  /** Only whole numbers count. */
  readonly integer?: boolean;
  /** The languages that users write in. By default, the browser's and English. The first says whether 1,500 is whole. */
  readonly locale?: string | readonly string[];
}

const FINITE: Rule = ['a number', Number.isFinite];

/** Digits that are no part of a word, a time or a date, though a unit may follow them. */
const DIGITS = /(?<![\p{L}\d]|\d[-:/.,])(?:(?<!\S)[-−])?\d+(?:[.,]\d+)*(?!\d|[-:/.,]\d)/gu;

/**
 * A number that the user gave, in digits or in words.
 *
 * @example
 * const input = fields({ people: number({ min: 1, max: 12, integer: true, ask: 'For how many?' }) });
 */
export function number<const Optional extends boolean = false>(
  options?: NumberOptions<Optional>,
): Field<number, NoInfer<Optional>> {
  const rules = { ...FIELD_RULES, min: FINITE, max: FINITE, integer: BOOLEAN, locale: LOCALE };
  const { min = -Infinity, max = Infinity, integer, ...rest } = checkOptions(options, rules);
  const fits = ({ value }: Mention<number>) => min <= value && value <= max && (!integer || Number.isInteger(value));
  return field<number, Optional>({
    ...rest,
    hint: 'The number that the user said.',
    async find({ text }) {
      const digits = inDigits(text, rest.locale);
      const words = (await inWords(text, rest.locale)).filter((one) => !digits.some((other) => overlap(one, other)));
      // "That one" counts nothing, and "un" is an article too.
      return [...digits, ...words.map((each) => ({ ...each, unsure: each.value <= 1 }))].filter(fits);
    },
  });
}

function inDigits(text: string, locale: Locale): Mention<number>[] {
  const point = new Intl.NumberFormat(localesOf(locale)[0]).format(0.5).includes(',') ? ',' : '.';
  return [...text.matchAll(DIGITS)].flatMap(({ 0: written, index: start }) => {
    // A sign groups thousands only before three digits, so "12,50" is a fraction in any language.
    const ungrouped = written.replace(/[.,](?=\d{3}(?!\d))/g, (sign) => (sign === point ? sign : ''));
    const value = Number(ungrouped.replace(',', '.').replace('−', '-'));
    return Number.isNaN(value) ? [] : { start, end: start + written.length, value };
  });
}

async function inWords(text: string, locale: Locale): Promise<Mention<number>[]> {
  const { recognizeNumber } = await import('@microsoft/recognizers-text-number/dist/recognizers-text-number.es5.js');
  return culturesOf(locale)
    .flatMap((culture) => recognizeNumber(text, culture))
    .filter((found) => !/\d/.test(found.text))
    .map(({ start, end, resolution }) => ({ start, end: end + 1, value: Number(resolution.value.replace(',', '.')) }));
}
