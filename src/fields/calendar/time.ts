import { checkOptions, type Rule } from '../../options.js';
import { FIELD_RULES, type Field, type FieldOptions, type FieldRequest, field, LOCALE } from '../field.js';
import type { Locale } from '../text/languages.js';
import { fold, overlap } from '../text/words.js';
import { bothHalves, loneNumber, type Moment } from './moment.js';
import { checkLanguages, momentsIn } from './moments.js';

export interface TimeOptions<Optional extends boolean = boolean> extends FieldOptions<string, Optional> {
  /** The hours that make sense, such as `['09:00', '18:00']`. They settle whether "at 3" is 03:00 or 15:00. */
  readonly between?: readonly [from: string, to: string];
  /** The languages that users write in. By default, the browser's and English. */
  readonly locale?: string | readonly string[];
}

type Between = NonNullable<TimeOptions['between']>;

const BETWEEN: Rule = [
  "two times, such as ['09:00', '18:00']",
  (value) =>
    Array.isArray(value) && value.length === 2 && value.every((each) => /^(([01]\d|2[0-3]):[0-5]\d|24:00)$/.test(each)),
];

/**
 * A time of day, as `'14:30'`. Where "at 3" could be either time and `between` does not settle it, the user is asked.
 *
 * @example
 * const input = fields({ time: time({ between: ['17:00', '23:00'], ask: 'At what time?' }) });
 */
export function time<const Optional extends boolean = false>(
  options?: TimeOptions<Optional>,
): Field<string, NoInfer<Optional>> {
  const { between, ...rest } = checkOptions(options, { ...FIELD_RULES, locale: LOCALE, between: BETWEEN });
  checkLanguages(rest.locale);
  return field<string, Optional>({
    ...rest,
    hint: "The time, in the user's own words.",
    async find(request) {
      const { text } = request;
      const hour = loneNumber(text);
      const lone: Moment = { start: 0, end: text.length, days: [], times: bothHalves(hour, 0) };
      const parsed = hour < 24 ? [lone] : await momentsIn(text, 'times', rest.locale);
      const moments = parsed.length === 0 && between ? await bareHours(request, between, rest.locale) : parsed;
      return moments.flatMap(({ start, end, times, ends, unsure }) =>
        likely(times, text.slice(start, end), between).map((value) => ({ start, end, ends, unsure, value })),
      );
    },
  });
}

/** A number that counts nothing and is part of no day, as in "move it to 4" or "to 4.30", may be one of the hours that make sense. */
async function bareHours({ text, roleOf }: FieldRequest, between: Between, locale: Locale): Promise<Moment[]> {
  const days = await momentsIn(text, 'days', locale);
  return [...text.matchAll(/(?<!\S)(\d\d?)(?:\.([0-5]\d))?(?=[.,!?]?(?:\s|$))/g)].flatMap((number) => {
    const { 0: digits, 1: hour, 2: minute = '0', index: start } = number;
    const span = { start, end: start + digits.length };
    const [next] = /^ +\p{L}+/u.exec(text.slice(span.end)) ?? [];
    const times = bothHalves(Number(hour), Number(minute)).filter((each) => isBetween(each, between));
    const counts = next !== undefined && roleOf(fold(next.trim())) !== 'small';
    return counts || days.some((day) => overlap(day, span)) ? [] : { ...span, days: [], times, unsure: true };
  });
}

function likely(times: readonly string[], words: string, between?: Between): readonly string[] {
  // Nobody says "at 12" for midnight.
  const readings = times.filter((each) => times.length === 1 || !each.startsWith('00'));
  const inFull = readings.filter((each) => words.includes(each));
  // A leading zero is the 24-hour clock's.
  if (inFull[0]?.startsWith('0')) return inFull;
  const fitting = between ? readings.filter((each) => isBetween(each, between)) : inFull;
  return fitting.length > 0 ? fitting : readings;
}

const isBetween = (time: string, [from, to]: Between): boolean =>
  from <= to ? from <= time && time <= to : from <= time || time <= to;
