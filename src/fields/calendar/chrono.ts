/** Days and times by chrono-node, which knows many languages. */
import type { Chrono, ParsedComponents, ParsedResult } from 'chrono-node';
import { wordsOf } from '../text/words.js';
import { bothHalves, dayOf, type Parser, putsMonthFirst, timeOf } from './moment.js';

const LANGUAGES: Record<string, () => Promise<{ casual: Chrono; GB?: Chrono }>> = {
  ar: () => import('chrono-node/ar'),
  de: () => import('chrono-node/de'),
  en: () => import('chrono-node/en'),
  es: () => import('chrono-node/es'),
  fi: () => import('chrono-node/fi'),
  fr: () => import('chrono-node/fr'),
  id: () => import('chrono-node/id'),
  it: () => import('chrono-node/it'),
  ja: () => import('chrono-node/ja'),
  nl: () => import('chrono-node/nl'),
  pt: () => import('chrono-node/pt'),
  ru: () => import('chrono-node/ru'),
  sv: () => import('chrono-node/sv'),
  uk: () => import('chrono-node/uk'),
  vi: () => import('chrono-node/vi'),
  zh: () => import('chrono-node/zh'),
};

export const CALENDAR_LANGUAGES: readonly string[] = Object.keys(LANGUAGES);

export async function loadChrono(locale: Intl.Locale): Promise<Parser> {
  const { casual, GB: dayFirst = casual } = await LANGUAGES[locale.language]();
  const chrono = putsMonthFirst(locale) ? casual : dayFirst;
  const pointing = directionWords(locale);

  /** chrono takes "for 2 days" and "next week" for days too, as it does "in 2 days" and "2 days after Monday". */
  function isPoint({ text, start }: ParsedResult, now: Date): boolean {
    if (start.tags().has('casualReference/now')) return false;
    if (!start.tags().has('result/relativeDate')) return true;
    const words = wordsOf(text);
    const namesDay = ({ start: at }: { start: number }) =>
      chrono.parse(text.slice(at), now).some((inner) => !inner.start.tags().has('result/relativeDate'));
    return words.some(({ folded }) => pointing.has(folded)) || words.slice(-2).some(namesDay);
  }

  function daysOf(parts: ParsedComponents, text: string): string[] {
    const date = parts.date();
    if (parts.isCertain('day')) {
      if (parts.isCertain('year')) return [dayOf(date)];
      const inYears = [-1, 0, 1].map((years) => new Date(date.getFullYear() + years, date.getMonth(), date.getDate()));
      return inYears.filter((other) => other.getDate() === date.getDate()).map((other) => dayOf(other));
    }
    if (!parts.isCertain('weekday')) return [];
    // Said on that very day, "Friday" stays where it is, and "last Friday" does not.
    const again = chrono.parse(text, date).flatMap(({ start, end }) => [start, end ?? start]);
    const floats = again.some((other) => dayOf(other.date()) === dayOf(date));
    return (floats ? [-7, 0, 7, 14] : [0]).map((days) => dayOf(date, days));
  }

  const read = (parts: ParsedComponents, text: string) => ({ days: daysOf(parts, text), times: timesOf(parts, text) });

  return (text, now) =>
    chrono
      .parse(text, now)
      .filter((result) => isPoint(result, now))
      .map(({ index, text: words, start, end }) => ({
        start: index,
        end: index + words.length,
        ...read(start, words),
        to: end ? read(end, words) : undefined,
      }));
}

function timesOf(parts: ParsedComponents, text: string): string[] {
  if (!parts.isCertain('hour')) return [];
  const date = parts.date();
  const isPlain = parts.isCertain('meridiem') || !/\d/.test(text);
  return isPlain ? [timeOf(date.getHours(), date.getMinutes())] : bothHalves(date.getHours(), date.getMinutes());
}

/** The words that tell "in 3 days" from "3 days ago" in a language. */
function directionWords(locale: Intl.Locale): Set<string> {
  const format = new Intl.RelativeTimeFormat(locale);
  const [ahead, back] = [3, -3].map((days) => wordsOf(format.format(days, 'day')).map(({ folded }) => folded));
  return new Set([...ahead, ...back].filter((word) => !(ahead.includes(word) && back.includes(word))));
}
