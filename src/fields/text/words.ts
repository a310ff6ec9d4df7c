/** A part of a text: `text.slice(start, end)`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Word extends Span {
  /** The word in lower case, and without accents. */
  readonly folded: string;
  readonly isCapitalised: boolean;
}

/** An emoji, a Chinese character, a run of a script that has no spaces, or any other run of letters and digits. */
const UNSPACED = '\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
const WORD = new RegExp(
  `\\p{Extended_Pictographic}|\\p{sc=Han}|([${UNSPACED}]+)|(?:(?![\\p{sc=Han}${UNSPACED}])[\\p{L}\\p{N}]\\p{M}*)+`,
  'gu',
);

export const overlap = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

export const isSameSpan = (a: Span, b: Span): boolean => a.start === b.start && a.end === b.end;

/** The text between two spans, in either order. */
export const between = (text: string, a: Span, b: Span): string =>
  text.slice(Math.min(a.end, b.end), Math.max(a.start, b.start));

/** Going by way of capitals makes "ß" the same as "ss". */
export const fold = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/(?=\p{Diacritic})\p{Mn}/gu, '')
    .toUpperCase()
    .toLowerCase();

/** The words of a text in any script. `Intl.Segmenter` is too slow for thousands of labels, so it gets only what needs it. */
export function wordsOf(text: string): Word[] {
  const word = (written: string, start: number): Word => ({
    start,
    end: start + written.length,
    folded: fold(written),
    isCapitalised: /^\p{Lu}/u.test(written),
  });
  return [...text.matchAll(WORD)].flatMap(({ 0: written, 1: unspaced, index }) => {
    if (!unspaced) return word(written, index);
    const segments = [...new Intl.Segmenter(undefined, { granularity: 'word' }).segment(unspaced)];
    return segments.flatMap((part) => (part.isWordLike ? word(part.segment, index + part.index) : []));
  });
}

/** Whether a span neither starts nor ends inside one of the words. */
export const isWhole = ({ start, end }: Span, words: readonly Word[]): boolean =>
  !words.some((word) => [start, end].some((at) => word.start < at && at < word.end));

/** Where a text has these very words, whatever their case, accents and spacing. */
export function placesOf(part: string, text: string, words: readonly Word[] = wordsOf(text)): Span[] {
  const wanted = wordsOf(part);
  if (wanted.length === 0) return [];
  const before = part.slice(0, wanted[0].start).trimStart();
  const after = part.slice(wanted[wanted.length - 1].end).trimEnd();
  return words.flatMap(({ start }, first) => {
    if (!wanted.every(({ folded }, at) => words[first + at]?.folded === folded)) return [];
    const { end } = words[first + wanted.length - 1];
    // Signs around the words, as in "C++" or "(draft)", belong to them if both texts have them.
    return {
      start: text.endsWith(before, start) ? start - before.length : start,
      end: text.startsWith(after, end) ? end + after.length : end,
    };
  });
}

/** What stands between each pair of quotation marks. */
export const quotedIn = (text: string): Span[] =>
  [...text.matchAll(/["“„«][^"“”„«»]+["”“»]/gu)].map(({ 0: { length }, index }) => ({
    start: index + 1,
    end: index + length - 1,
  }));
