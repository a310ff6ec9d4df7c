/// <reference path="../recognizers-text.d.ts" />
/** Days and times by Microsoft's Recognizers-Text, which knows few languages, but many more wordings in those. */
import { getOrMake } from '../../schema/memo.js';
import { bothHalves, dateOf, dayOf, type Moment, type Parsed, type Parser, putsMonthFirst } from './moment.js';

const CULTURES: Record<string, string> = { en: 'en-us', es: 'es-es', fr: 'fr-fr', zh: 'zh-cn' };
const ENGLISH_DAY_FIRST = 'en-*';

/** One reading of some words. `timex` is what they say, such as `XXXX-03-12T15`, and the rest is worked out from it. */
interface Resolution {
  /** It is missing where the words were found and not understood, as "this weekend" is in French. */
  readonly timex?: string;
  readonly type: string;
  readonly Mod?: string;
  readonly value?: string;
  readonly start?: string;
  readonly end?: string;
}

interface Entity {
  readonly start: number;
  /** The last character's index. */
  readonly end: number;
  readonly resolution?: { values?: Resolution[] } | null;
}

const models = new Map<string, { parse(text: string, now: Date): Entity[] }>();

/** Gives a parser, and a function for the number in words such as "two weeks", if it knows the language. */
export async function loadRecognizers(
  locale: Intl.Locale,
): Promise<{ parse: Parser; weeksIn(text: string): number | undefined } | undefined> {
  const culture = locale.language === 'en' && !putsMonthFirst(locale) ? ENGLISH_DAY_FIRST : CULTURES[locale.language];
  if (!culture) return undefined;
  const { DateTimeRecognizer } = await import(
    '@microsoft/recognizers-text-date-time/dist/recognizers-text-date-time.es5.js'
  );
  const model = getOrMake(models, culture, () => new DateTimeRecognizer(culture).getDateTimeModel());
  return {
    parse: (text, now) => model.parse(text, now).flatMap((entity) => parsed(entity, text) ?? []),
    weeksIn(text) {
      const [entity] = model.parse(text, new Date());
      const [length] = entity?.resolution?.values ?? [];
      const isWhole = length?.type === 'duration' && entity.start === 0 && entity.end + 1 === text.length;
      return (isWhole && Number(/^P(\d+)W$/.exec(length.timex ?? '')?.[1])) || undefined;
    },
  };
}

function parsed({ start, end: last, resolution }: Entity, text: string): Parsed | undefined {
  const readings = resolution?.values ?? [];
  const [first] = readings;
  if (!first?.timex || first.type === 'duration' || first.type === 'set') return undefined;
  const span = { start, end: last + 1 };
  const [from, to] = first.timex.replace('(', '').split(',');
  const stamps = (key: 'value' | 'start' | 'end') => readings.map((reading) => reading[key] ?? '');
  if (to) return { ...span, ...momentOf(stamps('start'), from), to: momentOf(stamps('end'), to) };

  const ends = first.Mod?.startsWith('before') === true;
  const moment = momentOf(stamps(first.value ? 'value' : ends || !first.start ? 'end' : 'start'), from);
  // It takes a lone word such as "4ish" for the morning.
  const isBare = /^\d+\p{L}+$/u.test(text.slice(span.start, span.end)) && moment.times.length === 1;
  const [hour, minute] = (moment.times[0] ?? '').split(':').map(Number);
  return { ...span, ...moment, ...(isBare && { times: bothHalves(hour, minute) }), ends };
}

/** Takes from each stamp only what the words say: "tomorrow morning" is no time, and "next week" is no day. */
function momentOf(stamps: readonly string[], timex: string): Pick<Moment, 'days' | 'times'> {
  const [date, clock = ''] = timex.split('T');
  const [, dayOfMonth, weekday] = /^.{4}-(?:[\dX]{2}-(\d\d)|WXX-(\d))$/.exec(date) ?? [];
  const all = (pattern: RegExp) => [...new Set(stamps.flatMap((stamp) => stamp.match(pattern) ?? []))].sort();
  // It works out "the 31st" of a short month as a day of the next.
  const days = all(/^[1-9]\d{3}-\d\d-\d\d/).filter((day) => weekday || day.endsWith(`-${dayOfMonth}`));
  return {
    days: weekday && days.length > 0 ? [0, 7, 14, 21].map((later) => dayOf(dateOf(days[0]), later)) : days,
    times: /^\d/.test(clock) ? all(/\d\d:\d\d/) : [],
  };
}
