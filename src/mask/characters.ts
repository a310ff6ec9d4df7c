/**
 * Decodes the characters of a string byte by byte, since a token may end in the middle of one. It reads UTF-8 and,
 * between quotes, escapes.
 *
 * A character that is under way is held in one number, called a "partial". The top byte is its phase, which says what
 * must come next, and the bytes below hold its bits so far. Between characters the partial is 0.
 */
import { JSON_QUOTED, RAW } from './layout.js';

export const INVALID = -1;
export const BACKSLASH = 0x5c;
export const LAST_CODE_POINT = 0x10ffff;

const PHASE_SHIFT = 24;
const BITS = (1 << PHASE_SHIFT) - 1;
// Phases 1 to 3 count the UTF-8 bytes still to come.
const AFTER_BACKSLASH = 4;
/** In a `\u` escape. The phase is this plus the number of hex digits read, up to 3. */
const FIRST_UNIT = 5;
// After a high surrogate, its ten bits are kept above the twelve that three hex digits take.
const AFTER_HIGH = 9;
const AFTER_HIGH_BACKSLASH = 10;
const SECOND_UNIT = 11;
const HIGH_SHIFT = 12;
/** In Python's `\U` escape. The phase is this plus the number of hex digits read, up to 7. */
const LONG_ESCAPE = 15;

const HIGH_FIRST = 0xd800;
const LOW_FIRST = 0xdc00;
const LOW_LAST = 0xdfff;

export const isPartial = (decoded: number): boolean => decoded > BITS;

const partialOf = (phase: number, bits: number): number => (phase << PHASE_SHIFT) | bits;

/** The code point that `byte` completes, or the next partial, or INVALID. The caller looks for the closing quote. */
export function decode(partial: number, byte: number, quoting: number): number {
  if (partial !== 0)
    return partial < partialOf(AFTER_BACKSLASH, 0)
      ? continueUtf8(partial, byte)
      : continueEscape(partial, byte, quoting);
  if (byte < 0x80) {
    if (quoting === RAW) return byte;
    if (byte === BACKSLASH) return partialOf(AFTER_BACKSLASH, 0);
    return byte < 0x20 ? INVALID : byte;
  }
  if (byte < 0xc2 || byte > 0xf4) return INVALID;
  if (byte < 0xe0) return partialOf(1, byte & 0x1f);
  return byte < 0xf0 ? partialOf(2, byte & 0x0f) : partialOf(3, byte & 0x07);
}

/** The least code point that takes `remaining` more bytes. A lesser one would be an overlong spelling. */
const leastFor = (remaining: number): number => (remaining === 3 ? 0x10000 : remaining === 2 ? 0x800 : 0x80);

function continueUtf8(partial: number, byte: number): number {
  if ((byte & 0xc0) !== 0x80) return INVALID;
  const remaining = (partial >>> PHASE_SHIFT) - 1;
  const bits = ((partial & BITS) << 6) | (byte & 0x3f);
  return bits << (6 * remaining) < leastFor(remaining + 1) ? INVALID : partialOf(remaining, bits);
}

function continueEscape(partial: number, byte: number, quoting: number): number {
  const phase = partial >>> PHASE_SHIFT;
  const bits = partial & BITS;
  if (phase === AFTER_BACKSLASH) return startEscape(byte, quoting);
  if (phase === AFTER_HIGH) return byte === BACKSLASH ? partialOf(AFTER_HIGH_BACKSLASH, bits) : INVALID;
  if (phase === AFTER_HIGH_BACKSLASH) return byte === 0x75 ? partialOf(SECOND_UNIT, bits) : INVALID;

  const digit = hexValue(byte);
  if (digit === INVALID) return INVALID;
  if (phase >= LONG_ESCAPE) {
    const code = (bits << 4) | digit;
    const missing = LONG_ESCAPE + 7 - phase;
    if (code > LAST_CODE_POINT >>> (4 * missing)) return INVALID;
    return missing === 0 ? code : partialOf(phase + 1, code);
  }
  const high = bits >>> HIGH_SHIFT;
  const unit = ((bits & 0xfff) << 4) | digit;
  if (phase === FIRST_UNIT + 3) {
    return unit >= HIGH_FIRST && unit < LOW_FIRST ? partialOf(AFTER_HIGH, (unit - HIGH_FIRST) << HIGH_SHIFT) : unit;
  }
  if (phase === SECOND_UNIT + 3) return unit >= LOW_FIRST && unit <= LOW_LAST ? pair(high, unit) : INVALID;
  return partialOf(phase + 1, (high << HIGH_SHIFT) | unit);
}

const pair = (highBits: number, low: number): number => 0x10000 + (highBits << 10) + (low - LOW_FIRST);

function hexValue(byte: number): number {
  if (byte >= 0x30 && byte <= 0x39) return byte - 0x30;
  const lower = byte | 0x20;
  return lower >= 0x61 && lower <= 0x66 ? lower - 0x61 + 10 : INVALID;
}

const ESCAPE_LETTERS = '"\\bfnrt';
const ESCAPED = '"\\\b\f\n\r\t';

function startEscape(byte: number, quoting: number): number {
  if (byte === 0x75) return partialOf(FIRST_UNIT, 0);
  // Python's `\xe9` is `\u00e9` with two digits read.
  if (quoting !== JSON_QUOTED && byte === 0x78) return partialOf(FIRST_UNIT + 2, 0);
  if (quoting !== JSON_QUOTED && byte === 0x55) return partialOf(LONG_ESCAPE, 0);
  if (byte === (quoting === JSON_QUOTED ? 0x2f : 0x27)) return byte;
  for (let at = 0; at < ESCAPE_LETTERS.length; at++) {
    if (ESCAPE_LETTERS.charCodeAt(at) === byte) return ESCAPED.charCodeAt(at);
  }
  return INVALID;
}

/** Asks whether some code point from `first` to `last` may come next. */
export interface RangeTest {
  takesAny(first: number, last: number): boolean;
}

/** Whether `partial` can still become a character that `test` takes. */
export function canComplete(partial: number, test: RangeTest): boolean {
  const phase = partial >>> PHASE_SHIFT;
  const bits = partial & BITS;
  if (phase < AFTER_BACKSLASH) {
    return test.takesAny(Math.max(bits << (6 * phase), leastFor(phase)), ((bits + 1) << (6 * phase)) - 1);
  }
  if (phase === AFTER_BACKSLASH) return test.takesAny(0, LAST_CODE_POINT);
  if (phase >= LONG_ESCAPE) {
    // The first two digits are zeros, so no more than six are ever open.
    const shift = 4 * Math.min(LONG_ESCAPE + 8 - phase, 6);
    return test.takesAny(bits << shift, ((bits + 1) << shift) - 1);
  }

  const digits = phase < AFTER_HIGH ? phase - FIRST_UNIT : Math.max(phase - SECOND_UNIT, 0);
  const first = (bits & 0xfff) << (16 - 4 * digits);
  const last = first + (0xffff >>> (4 * digits));
  if (phase >= AFTER_HIGH) {
    const high = bits >>> HIGH_SHIFT;
    if (first > LOW_LAST || last < LOW_FIRST) return false;
    return test.takesAny(pair(high, Math.max(first, LOW_FIRST)), pair(high, Math.min(last, LOW_LAST)));
  }
  if (test.takesAny(first, last)) return true;
  if (first >= LOW_FIRST || last < HIGH_FIRST) return false;
  const firstHigh = Math.max(first, HIGH_FIRST) - HIGH_FIRST;
  const lastHigh = Math.min(last, LOW_FIRST - 1) - HIGH_FIRST;
  return test.takesAny(pair(firstHigh, LOW_FIRST), pair(lastHigh, LOW_LAST));
}

export function isAlphanumeric(byte: number): boolean {
  return (byte >= 0x30 && byte <= 0x39) || ((byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x7a);
}
