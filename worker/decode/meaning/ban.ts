/** Finds what the mask would change by banning a token: a value, a list's length, or nothing but the format. */
import type { Slot } from '../../../src/mask/layout.js';
import type { EngineMatcher } from '../../../src/mask/matcher/engine-matcher.js';
import { SPECIAL_TOKEN } from '../../../src/mask/vocabulary/vocabulary.js';
import { type Bytes, spellingOf } from '../bytes.js';
import type { Decoding } from '../decoding.js';
import { mayGoOn } from './spelling.js';

/** The turn's bytes up to a value, and the slots that may be reading that value. There are several in a union. */
export interface Place {
  readonly before: Bytes;
  readonly slots: readonly Slot[];
  /** If the mask took the value for ended before it met the ban, how many bytes it had then. */
  readonly endedAt?: number;
}

/** The model wants a list to go on past its bound, or to end before it. `allowed` is the start of the banned token. */
export interface WrongLength {
  readonly wanted: 'more' | 'fewer';
  readonly allowed: Bytes;
}

export function isMarker({ lexicon }: Decoding, token: number): boolean {
  return lexicon.vocabulary.kinds[token] === SPECIAL_TOKEN || lexicon.end.includes(token);
}

/** Whether a value that starts here is an item of a list. */
export const isItem = ({ before }: Place): boolean => /[[,]\s*$/.test(before.slice(-64));

/** Accepts as many of the bytes as the mask allows, and gives those. */
function acceptStart(matcher: EngineMatcher, bytes: Bytes): Bytes {
  let count = 0;
  while (count < bytes.length && matcher.acceptByte(bytes.charCodeAt(count))) count++;
  return bytes.slice(0, count);
}

/** Gives undefined unless these next bytes are banned by a list's bounds alone. */
export function wrongLength(decoding: Decoding, bytes: Bytes): WrongLength | undefined {
  const matcher = decoding.trial();
  if (!matcher.wouldPassBounds(bytes)) return undefined;
  const allowed = acceptStart(matcher, bytes);
  return { wanted: bytes[allowed.length] === ',' ? 'more' : 'fewer', allowed };
}

export function findBan(decoding: Decoding, wanted: number): Place | WrongLength | undefined {
  const bytes = isMarker(decoding, wanted) ? '' : spellingOf(decoding.lexicon.vocabulary, wanted);
  const length = bytes && wrongLength(decoding, bytes);
  if (length) return length;

  const matcher = decoding.trial();
  const allowed = acceptStart(matcher, bytes);
  const text = decoding.written + allowed;
  const place = placeOf(matcher, text);
  if (place && (matcher.openLength > 0 || isItem(place))) return place;
  const gap = matcher.sinceValue;
  return mayGoOn(text, gap) ? placeOfEnded(decoding, text.slice(0, -gap)) : place;
}

function placeOf(matcher: EngineMatcher, text: Bytes): Place | undefined {
  const slots = matcher.slots().filter(({ kind }) => kind !== 'key');
  return slots.length > 0 ? { before: text.slice(0, text.length - matcher.openLength), slots } : undefined;
}

/** The value that `text` ends with, which the mask has already gone past. */
function placeOfEnded(decoding: Decoding, text: Bytes): Place | undefined {
  const { tokens, written, lexicon } = decoding;
  let count = tokens.length;
  let length = written.length;
  while (length > text.length) length -= spellingOf(lexicon.vocabulary, tokens[--count]).length;
  const matcher = decoding.trial(count);
  matcher.acceptBytes(text.slice(length));
  const place = placeOf(matcher, text);
  return place && { ...place, endedAt: matcher.openLength };
}
