/** Days that the parsers miss, or see only a part of. What this needs of a language comes from `Intl` or from them. */
import { overlap, placesOf, wordsOf } from '../text/words.js';
import { dateOf, dayOf, daysNumbered, longest, type Moment, type Parser } from './moment.js';

/** The days that a language has a word for, such as "übermorgen". */
export function nearDays(text: string, now: Date, locale: Intl.Locale): Moment[] {
  const format = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' });
  return [-2, -1, 0, 1, 2].flatMap((offset) =>
    placesOf(format.format(offset, 'day'), text).map((span) => ({ ...span, days: [dayOf(now, offset)], times: [] })),
  );
}

/**
 * Neither parser counts on from a day, as in "a week from today": some weeks, one word, and then the day. "Two weeks from
 * Monday" may also be a stay that starts on Monday, so the user is asked.
 */
export function countedFrom(
  moment: Moment,
  text: string,
  now: Date,
  weeksIn: (text: string) => number | undefined,
): Moment | undefined {
  const [count, unit, link] = wordsOf(text.slice(0, moment.start)).slice(-3);
  const base = moment.days.find((day) => day >= dayOf(now));
  const weeks = base && link && weeksIn(text.slice(count.start, unit.end));
  if (!weeks) return undefined;
  const days = [dayOf(dateOf(base), 7 * weeks)];
  return { ...moment, start: count.start, days, otherDay: base === dayOf(now) ? undefined : base };
}

/** The parsers miss most days that have no month, as in "until the 12th". So each is read again with a month after it. */
export function monthless(text: string, now: Date, locale: Intl.Locale, parse: Parser): Moment[] {
  const inMarch = new Date(now.getFullYear(), 2, 12);
  const month = new Intl.DateTimeFormat(locale, { month: 'long' }).format(inMarch);
  const hasDot = new Intl.DateTimeFormat(locale, { day: 'numeric', month: 'long' }).format(inMarch).includes('12.');
  const ordinals = text.matchAll(hasDot ? /\b(\d\d?)\.(?!\d)/g : /\b(\d\d?)\p{L}{1,3}\b/gu);
  return [...ordinals].flatMap(({ 0: ordinal, 1: digits, index }) => {
    const from = wordsOf(text.slice(0, index)).at(-2)?.start ?? 0;
    const end = index + ordinal.length;
    const probe = `${text.slice(from, end)} ${month}`;
    const found = longest(parse(probe, now), 'days').at(-1);
    if (found?.end !== probe.length || found.to || from + found.start > index) return [];
    const days = daysNumbered(Number(digits), now);
    return { start: from + found.start, end, days, times: [], ends: found.ends, unsure: !found.ends };
  });
}

/** A day's number with words such as "next month" beside it, as in "on the 9th of next month". */
export function inNearMonth(found: readonly Moment[], text: string, now: Date, locale: Intl.Locale): Moment[] {
  const format = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' });
  return [-1, 0, 1].flatMap((months) =>
    placesOf(format.format(months, 'month'), text).flatMap((place) =>
      found.flatMap((moment) => {
        const [first, second] = [moment, place].sort((a, b) => a.start - b.start);
        const gap = text.slice(first.end, second.start);
        const number = Number(moment.days[0]?.slice(-2));
        const date = new Date(now.getFullYear(), now.getMonth() + months, number);
        const isBeside = !overlap(moment, place) && /^\s*\p{L}*\s*$/u.test(gap);
        const isMonthly = moment.days.length > 1 && new Set(moment.days.map((day) => day.slice(-2))).size === 1;
        if (!isBeside || !isMonthly || date.getDate() !== number) return [];
        return { ...moment, start: first.start, end: second.end, days: [dayOf(date)], times: [], unsure: false };
      }),
    ),
  );
}
