import type { ValueSyntax } from '../../automaton/grammar.js';
import type { Cursor, Reading } from './cursor.js';

const ESCAPES: Record<string, string> = { '"': '"', '\\': '\\', '/': '/', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const PYTHON_HEX_DIGITS: Record<string, number> = { x: 2, u: 4, U: 8 };

const JSON_RUN = /[ !#-[\]-\uffff]*/y;
const PYTHON_RUNS: Record<string, RegExp> = { '"': /[^"\\]*/y, "'": /[^'\\]*/y };

/** The quotes that can open a string. */
export function openingQuotes({ strings }: ValueSyntax): string[] {
  if (typeof strings === 'object') return [strings.quote, '"'];
  return strings === 'python' ? ['"', "'"] : ['"'];
}

/** Reads the string that starts with `quote`, and hands its text to `onText` as it comes, in whole characters. */
export function* readString(
  cursor: Cursor,
  syntax: ValueSyntax,
  quote: string,
  onText?: (text: string) => void,
): Reading<string> {
  yield* cursor.expect(quote);
  const escaped = quote in PYTHON_RUNS;
  const text = yield* escaped
    ? readEscaped(cursor, quote, syntax.strings === 'python', onText)
    : cursor.takeUntil([quote], onText);
  if (!(yield* cursor.sees(quote))) throw cursor.unexpected(`a closing ${quote}`);
  yield* cursor.take(quote.length);
  return text;
}

function* readEscaped(
  cursor: Cursor,
  quote: string,
  python: boolean,
  onText?: (text: string) => void,
): Reading<string> {
  let text = '';
  for (;;) {
    text += yield* cursor.takeWhile(python ? PYTHON_RUNS[quote] : JSON_RUN, onText);
    if ((yield* cursor.peek()) !== '\\') return text;
    let character = yield* readEscape(cursor, python);
    if (/^[\ud800-\udbff]$/.test(character) && (yield* cursor.sees('\\u'))) {
      character += yield* readEscape(cursor, python);
    }
    onText?.(character);
    text += character;
  }
}

function* readEscape(cursor: Cursor, python: boolean): Reading<string> {
  const letter = (yield* cursor.take(2)).charAt(1);
  if (letter in ESCAPES) return ESCAPES[letter];
  const digits = python || letter === 'u' ? PYTHON_HEX_DIGITS[letter] : undefined;
  if (digits) {
    const hex = yield* cursor.take(digits);
    const code = /^[\da-f]+$/i.test(hex) ? Number.parseInt(hex, 16) : Infinity;
    if (code <= 0x10ffff) return String.fromCodePoint(code);
  } else if (python) {
    // Python keeps the backslash of an escape that it does not know.
    return letter === "'" ? letter : `\\${letter}`;
  }
  throw cursor.unexpected(`a valid escape, not \\${letter},`);
}
