/** Reads a scalar as a model has spelt it, allowed or not, and spells one for a slot. */
import { spellPieces } from '../../../src/automaton/spellings.js';
import { JSON_QUOTED, type Quotes, RAW, type Scalar, type Slot } from '../../../src/mask/layout.js';
import { decimalOf } from '../../../src/schema/numbers.js';
import { type Bytes, bytesOf, textOf } from '../bytes.js';

export interface Spelt {
  readonly value: Scalar;
  /** What stands between the quotes, if there are any. */
  readonly text: string;
  /** How many bytes that takes, with the opening quote. */
  readonly bodyLength: number;
  /** The bytes after the scalar, or undefined if it has not ended yet. */
  readonly tail: Bytes | undefined;
  readonly quotes: Quotes | undefined;
  /** Set if its quotes or backslashes can be read in more than one way. */
  readonly isUnclear?: boolean;
}

const KEYWORDS: Record<string, Scalar> = { true: true, false: false, null: null, none: null };
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };
/** A leading zero may be part of a code, or mean octal. */
const NUMBER = /^[+-]?(?=\.?\d)(0|[1-9]\d*)?(\.\d*)?(e[+-]?\d+)?$/i;
/** A bare value goes on over spaces, as `5 kg` does, and over a comma before a digit, as `2,5` and `1,500` do. */
const WORD_END = /\s*(?:[\r\n)\]}]|<\/|,(?= ?[^ \d]| {2}))|\s+["']/;
const ITEM_END = /\s*(?:[\r\n)\]},]|<\/)|\s+["']/;
const NAME_END = /[^\w.\-\x80-\xff]/;
/** What may follow a closing quote. Before anything else, the quote was part of the text. */
const AFTER_QUOTE = /^\s*[\r\n,:)\]}<`]|^\s+["']/;

/** What the mask takes for the end of a value, though more of it may follow, as in `2,5`, `5 kg` or a second line. */
const FALSE_END = /^(?:\d, ?|.[ \n]|.<\/?)$/s;

/** Whether the value that ended `gap` bytes before the end of a text may not have ended after all. */
export const mayGoOn = (text: Bytes, gap: number): boolean =>
  gap > 0 && gap <= 2 && FALSE_END.test(text.slice(-gap - 1));

/** `bytes` start where the scalar does. In a list, every comma ends an item. */
export function readScalar(
  bytes: Bytes,
  { kind, quotes: forms }: Pick<Slot, 'kind' | 'quotes'>,
  isItem = false,
): Spelt {
  const quotes = quotesAt(bytes, forms);
  const open = bytesOf(quotes?.open ?? '').length;
  const close = bytesOf(quotes?.close ?? '');
  const rest = bytes.slice(open);
  const hasEscapes = quotes !== undefined && quotes.quoting !== RAW;
  let end: number;
  let isUnclear = false;
  if (!quotes) end = rest.search(kind === 'name' ? NAME_END : isItem ? ITEM_END : WORD_END);
  else if (hasEscapes) {
    const [first, ...later] = Array.from(
      rest.replace(/\\./gs, '__').matchAll(RegExp(close, 'g')),
      ({ index }) => index,
    );
    const closes = (at: number): boolean => kind === 'name' || AFTER_QUOTE.test(rest.slice(at + 1));
    end = first === undefined ? -1 : ([first, ...later].find(closes) ?? -1);
    isUnclear = first !== undefined && !closes(first) && rest.slice(first + 1).trim() !== '';
  } else {
    end = rest.indexOf(close || bytesOf(quotes.until as string));
    // The newline before a tag only frames the text.
    if (!close && rest[end - 1] === '\n') end--;
  }

  const body = end < 0 ? rest : rest.slice(0, end);
  const text = hasEscapes ? withoutEscapes(textOf(body)) : textOf(body);
  const tail = end < 0 ? undefined : rest.slice(end + close.length);
  const value = quotes || kind === 'name' ? text : bareValue(text);
  isUnclear ||= hasEscapes && mixesBackslashes(body);
  return { value, text, bodyLength: open + body.length, tail, quotes, isUnclear };
}

/** A model may use quotes that its format does not have. */
function quotesAt(bytes: Bytes, forms: readonly Quotes[]): Quotes | undefined {
  const known = forms.find(({ open }) => open && bytes.startsWith(bytesOf(open))) ?? forms.find(({ open }) => !open);
  return known ?? (/^["']/.test(bytes) ? { open: bytes[0], close: bytes[0], quoting: JSON_QUOTED } : undefined);
}

const ESCAPE = /\\(?:u([\da-fA-F]{4})|([nrtbf"'\\/]))/g;

/** A backslash that starts no escape, as in a pattern or a Windows path, stays. */
function withoutEscapes(text: string): string {
  return text.replace(ESCAPE, (_, hex: string | undefined, letter: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPES[letter] ?? letter),
  );
}

/** In `C:\data\new`, the first backslash starts no escape, and so the second may not either. Python has more escapes. */
function mixesBackslashes(body: Bytes): boolean {
  const others = body.replace(ESCAPE, '');
  return /\\[xU]/.test(others) || (/\\./s.test(others) && others !== body);
}

/** The keyword or the number that a word spells, or else the word. A number that JavaScript would round stays a word. */
export function bareValue(word: string): Scalar {
  if (Object.hasOwn(KEYWORDS, word.toLowerCase())) return KEYWORDS[word.toLowerCase()];
  const number = Number(word);
  const isHeld = NUMBER.test(word) && Number.isFinite(number) && decimalOf(word).digits === decimalOf(number).digits;
  return isHeld ? number : word;
}

/** The usual spelling of a value. A string that is not whole is left open. */
export function spell(value: Scalar, quotes: Quotes | undefined, isWhole = true): Bytes {
  if (typeof value !== 'string' || !quotes) return bytesOf(String(value));
  const body = spellPieces(value, quotes.quoting).map(([usual]) => usual);
  return bytesOf(quotes.open + body.join('') + (isWhole ? quotes.close : ''));
}
