/** Reads a scalar as a model has spelt it, allowed or not, and spells one for a slot. */
import { spellPieces } from '../../../src/automaton/spellings.js';
import { JSON_QUOTED, type Quotes, RAW, type Scalar, type Slot } from '../../../src/mask/layout.js';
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
}

const KEYWORDS: Record<string, Scalar> = { true: true, false: false, null: null, none: null };
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };
/** JavaScript holds every number of up to 15 digits. */
const NUMBER = /^[+-]?(?=\.?\d)(?!(\.?\d){16})\d*\.?\d*(e[+-]?\d\d?)?$/i;
const WORD_END = /[\s,)\]}<]/;
const NAME_END = /[^\w.\-\x80-\xff]/;
const RAW_TEXT_END = /\n?<\//;

/** `bytes` start where the scalar does. */
export function readScalar(bytes: Bytes, { kind, quotes: forms }: Slot): Spelt {
  const quotes = quotesAt(bytes, forms);
  const open = bytesOf(quotes?.open ?? '').length;
  const close = bytesOf(quotes?.close ?? '');
  const rest = bytes.slice(open);
  let end: number;
  if (!quotes) end = rest.search(kind === 'name' ? NAME_END : WORD_END);
  else if (quotes.quoting !== RAW) end = rest.replace(/\\./gs, '__').indexOf(close);
  else end = close ? rest.indexOf(close) : rest.search(RAW_TEXT_END);

  const body = end < 0 ? rest : rest.slice(0, end);
  const text = quotes && quotes.quoting !== RAW ? withoutEscapes(textOf(body)) : textOf(body);
  const tail = end < 0 ? undefined : rest.slice(end + close.length);
  const value = quotes || kind === 'name' ? text : bareValue(text);
  return { value, text, bodyLength: open + body.length, tail, quotes };
}

/** A model may use quotes that its format does not have. */
function quotesAt(bytes: Bytes, forms: readonly Quotes[]): Quotes | undefined {
  const known = forms.find(({ open }) => open && bytes.startsWith(bytesOf(open))) ?? forms.find(({ open }) => !open);
  return known ?? (/^["']/.test(bytes) ? { open: bytes[0], close: bytes[0], quoting: JSON_QUOTED } : undefined);
}

/** A backslash that starts no escape, as in a pattern or a Windows path, stays. */
function withoutEscapes(text: string): string {
  return text.replace(/\\(?:u([\da-f]{4})|([nrtbf"'\\/]))/gi, (whole, hex: string | undefined, letter: string) => {
    if (hex) return String.fromCharCode(Number.parseInt(hex, 16));
    return ESCAPES[letter] ?? (/\w/.test(letter) ? whole : letter);
  });
}

/** The keyword or the number that a word spells, or else the word. */
export function bareValue(word: string): Scalar {
  if (Object.hasOwn(KEYWORDS, word.toLowerCase())) return KEYWORDS[word.toLowerCase()];
  return NUMBER.test(word) ? Number(word) : word;
}

/** The usual spelling of a value. A string that is not whole is left open. */
export function spell(value: Scalar, quotes: Quotes | undefined, isWhole = true): Bytes {
  if (typeof value !== 'string' || !quotes) return bytesOf(String(value));
  const body = spellPieces(value, quotes.quoting).map(([usual]) => usual);
  return bytesOf(quotes.open + body.join('') + (isWhole ? quotes.close : ''));
}
