import { isTypoFor } from '../text/likeness.js';
import { fold, wordsOf } from '../text/words.js';
import type { Parsed, Parser } from './moment.js';

const WEEK = Array.from({ length: 7 }, (_, day) => new Date(2024, 0, 1 + day));
/** A shorter word is too often one slip away from another, as "toady" is. */
const LEAST_LENGTH = 6;

/** Weekdays, and words such as "tomorrow", with a typo. They may be other words, so the model must point at them. */
export function misspeltDays(text: string, now: Date, locale: Intl.Locale, parse: Parser): Parsed[] {
  const weekday = new Intl.DateTimeFormat(locale, { weekday: 'long' });
  const relative = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' });
  const names = [...WEEK.map((day) => weekday.format(day)), ...[-1, 1].map((days) => relative.format(days, 'day'))];
  return wordsOf(text).flatMap(({ start, end, folded }) => {
    const name = folded.length >= LEAST_LENGTH && names.find((each) => isTypoFor(folded, fold(each)));
    if (!name) return [];
    // The words around it count too, as in "next teusday".
    const growth = name.length - (end - start);
    return parse(text.slice(0, start) + name + text.slice(end), now)
      .filter((moment) => moment.start <= start && end + growth <= moment.end)
      .map((moment) => ({ ...moment, end: moment.end - growth, unsure: true }));
  });
}
