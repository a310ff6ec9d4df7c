import { overlap, type Span } from '../text/words.js';

/** Words that name a day, a time of day or both. */
export interface Moment extends Span {
  /** The days that they could be, in order, as "Friday" is both the last one and the next. */
  readonly days: readonly string[];
  /** The times that they could be, as "at 3" is both 03:00 and 15:00. */
  readonly times: readonly string[];
  /** Whether they end a span, as in "until Friday". */
  readonly ends?: boolean;
  /** Whether they may just as well be no moment at all, as "the 2nd" may. */
  readonly unsure?: boolean;
  /** A second day that they may mean, which no rule can tell from the first. */
  readonly otherDay?: string;
}

/** What a parser finds: a moment, and if the words are a span such as "from 3 to 5", the moment that it runs to. */
export interface Parsed extends Moment {
  readonly to?: Pick<Moment, 'days' | 'times'>;
}

export type Kind = 'days' | 'times';

export type Parser = (text: string, now: Date) => Parsed[];

const twoDigits = (number: number): string => String(number).padStart(2, '0');

/** The day by the page's time zone, as `YYYY-MM-DD`. */
export function dayOf(date: Date, daysLater = 0): string {
  const shifted = new Date(date.getFullYear(), date.getMonth(), date.getDate() + daysLater);
  return `${shifted.getFullYear()}-${twoDigits(shifted.getMonth() + 1)}-${twoDigits(shifted.getDate())}`;
}

export const dateOf = (day: string): Date => new Date(`${day}T12:00`);

/** The days with this number, in the months around now. */
export function daysNumbered(number: number, now: Date): string[] {
  const dates = [-2, -1, 0, 1, 2].map((months) => new Date(now.getFullYear(), now.getMonth() + months, number));
  return dates.filter((date) => date.getDate() === number).map((date) => dayOf(date));
}

/** The number that is all of a message, as an answer may be. */
export const loneNumber = (text: string): number => Number(/^\s*(\d\d?)\.?\s*$/.exec(text)?.[1]);

export const timeOf = (hour: number, minute: number): string => `${twoDigits(hour)}:${twoDigits(minute)}`;

/** Both times that a clock's face shows so. */
export const bothHalves = (hour: number, minute: number): string[] =>
  hour >= 1 && hour < 12 ? [timeOf(hour, minute), timeOf(hour + 12, minute)] : [timeOf(hour, minute)];

/** Whether a locale writes 3/4 for the fourth of March. */
export function putsMonthFirst(locale: Intl.Locale): boolean {
  const parts = new Intl.DateTimeFormat(locale).formatToParts().map(({ type }) => type);
  return parts.indexOf('month') < parts.indexOf('day');
}

/** Of two that are as long, the one with fewer readings of the time knows more. Otherwise the first is taken. */
export function longest(found: readonly Parsed[], kind: Kind): Parsed[] {
  const ranked = found
    .filter((moment) => moment[kind].length > 0)
    .sort((a, b) => b.end - b.start - (a.end - a.start) || a.times.length - b.times.length);
  const kept: Parsed[] = [];
  for (const moment of ranked) if (!kept.some((other) => overlap(other, moment))) kept.push(moment);
  return kept.sort((a, b) => a.start - b.start);
}
