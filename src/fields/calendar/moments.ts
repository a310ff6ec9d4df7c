/**
 * Finds the days and times in a message. Each parser misreads wordings that another gets right, and nearly always by
 * seeing only a part of them, as "tomorrow" in "the day after tomorrow". So all of them read the message, and where they
 * overlap, the one that accounts for the most words is taken.
 */
import { ToolmaskError } from '../../errors.js';
import { memoise } from '../../schema/memo.js';
import { type Locale, loadSmallWords, localesOf } from '../text/languages.js';
import { isWhole, overlap, type Span, wordsOf } from '../text/words.js';
import { CALENDAR_LANGUAGES, loadChrono } from './chrono.js';
import { countedFrom, inNearMonth, monthless, nearDays } from './missed-days.js';
import { misspeltDays } from './misspelt-days.js';
import { type Kind, longest, type Moment, type Parsed, type Parser } from './moment.js';
import { loadRecognizers } from './recognizers.js';

/** The parsers take more than linear time, so they get a long message in pieces: whole sentences, where they can be. */
const PIECE = /.{1,400}(?:$|(?<=\p{L}{4}[.!?])\s|\n)|.{1,400}\s|.{1,400}/gsu;
/** A word that is as short as this may be a weekday's abbreviation in one language, and a small word in another. */
const ABBREVIATION = 3;

/** The English parsers count "a day later" from now, while it is counted from something that they cannot know. */
const COUNTED_FROM_ANOTHER = /(?<!\bor)\s(?:later|earlier)$/i;

/** All of a message's fields ask in turn, before the model writes and after. */
const recently = memoise<Parsed[]>(16);

export function checkLanguages(locale: Locale): void {
  const unknown = locale && localesOf(locale).find(({ language }) => !CALENDAR_LANGUAGES.includes(language));
  if (!unknown) return;
  const problem = `Days and times cannot be read in "${unknown}". The languages are: ${CALENDAR_LANGUAGES.join(', ')}.`;
  throw new ToolmaskError('invalid-option', problem);
}

/** The moments in a text that have a day, or those that have a time. None overlaps another. */
export async function momentsIn(message: string, kind: Kind, locale: Locale): Promise<Moment[]> {
  // Between letters, any quotation mark is an apostrophe, and the parsers know only the plain one.
  const text = message.replace(/(?<=\p{L})\p{Quotation_Mark}(?=\p{L})/gu, "'");
  const locales = localesOf(locale).filter(
    ({ language }, at, all) =>
      CALENDAR_LANGUAGES.includes(language) && at === all.findIndex((other) => other.language === language),
  );
  const [isSmall, ...parsers] = await Promise.all([loadSmallWords(locales, text), ...locales.map(loadParser)]);
  const now = new Date();
  const parse = (part: string): Parsed[] => {
    const words = wordsOf(part);
    const isStray = (span: Span) =>
      span.end - span.start <= ABBREVIATION && words.some((word) => overlap(word, span) && isSmall(word.folded));
    return parsers.flatMap((parser) => parser(part, now)).filter((span) => isWhole(span, words) && !isStray(span));
  };
  const minute = now.toString().replace(/:\d\d /, ' ');
  const found = recently(`${locales} ${minute} ${text}`, () =>
    [...text.matchAll(PIECE)].flatMap(({ 0: piece, index }) => parse(piece).map((each) => moved(each, index))),
  );
  const moments = longest(found, kind).filter(({ start, end }) => !COUNTED_FROM_ANOTHER.test(text.slice(start, end)));
  return moments.flatMap((each) => endsOf(each, text, kind, (part) => longest(parse(part), kind)));
}

async function loadParser(locale: Intl.Locale): Promise<Parser> {
  const [chrono, recognizers] = await Promise.all([loadChrono(locale), loadRecognizers(locale)]);
  const parse: Parser = (text, now) => {
    const simple = [...chrono(text, now), ...nearDays(text, now, locale)];
    if (!recognizers) return simple;
    const shifted = simple.flatMap((moment) => countedFrom(moment, text, now, recognizers.weeksIn) ?? []);
    return [...shifted, ...simple, ...recognizers.parse(text, now)];
  };
  return (text, now) => {
    const parsed = parse(text, now);
    const isNew = (moment: Moment) => !parsed.some((other) => other.days.length > 0 && overlap(other, moment));
    const missed = [...monthless(text, now, locale, parse), ...misspeltDays(text, now, locale, parse)];
    const found = [...parsed, ...missed.filter(isNew)];
    return [...inNearMonth(found, text, now, locale), ...found];
  };
}

const moved = <Found extends Span>(span: Found, by: number): Found => ({
  ...span,
  start: span.start + by,
  end: span.end + by,
});

/** Cuts a span such as "from Monday to Friday" in two, at the first word from which on it is a single moment. */
function endsOf({ to, ...whole }: Parsed, text: string, kind: Kind, parse: (text: string) => Parsed[]): Moment[] {
  if (!to?.[kind].length || `${to[kind]}` === `${whole[kind]}`) return [whole];
  const words = wordsOf(text.slice(whole.start, whole.end)).map((word) => moved(word, whole.start));
  // One word for a whole span, such as "Q1", names neither of its ends.
  if (words.length < 2) return [];
  const isSingle = ({ start }: Span) => {
    const [first, ...more] = parse(text.slice(start, whole.end));
    return first?.start === 0 && !first.to && more.length === 0;
  };
  const cut = words.slice(1).find(isSingle) ?? words[words.length - 1];
  return [
    { ...whole, end: text.slice(0, cut.start).trimEnd().length },
    { ...to, start: cut.start, end: whole.end, ends: true },
  ];
}
