/** Guesses how a turn goes on, from its format, its schemas, the user's own words and whatever was written before. */

import type { Quotes, Slot } from '../../../src/mask/layout.js';
import { type EngineMatcher, SLOT_BITS } from '../../../src/mask/matcher/engine-matcher.js';
import type { Bytes } from '../bytes.js';
import { readScalar, spell } from '../meaning/spelling.js';
import { shareIn } from './trigrams.js';

export type GuessKind =
  | 'forced'
  | 'punctuation'
  | 'next member'
  | 'last member'
  | 'key'
  | 'mentioned value'
  | 'listed value'
  | 'number'
  | 'rest of word'
  | 'next word'
  | 'closing quote'
  | 'long copy'
  | 'short copy';

export interface Guess {
  readonly kind: GuessKind;
  readonly bytes: Bytes;
}

export interface Sources {
  readonly prompt: Bytes;
  /** The prompt's last message, and its trigrams. */
  readonly request: Bytes;
  readonly requestTrigrams: ReadonlySet<string>;
}

const NUMBERS = /-?(?<![\w.])\d+(?:\.\d+)?/g;
const WORD_START = /^[\w\x80-\xff]+/;
const JOINED_WORD = /^[ -][\w\x80-\xff]+/;
const NEXT_WORD = /^[^\w\x80-\xff]{0,3}[\w\x80-\xff]*/;
const CLOSERS = [...'}])/'];
const OTHER_PUNCTUATION = [...',"\'{[<\n'];
/** How many bytes must match earlier text, for the word that came next there to be a guess. */
const COPIES = [
  ['long copy', 28],
  ['short copy', 12],
] as const;
/** A smaller share of a value's trigrams is in a request by chance. */
const MENTIONED = 1 / 3;
/** Ranking a longer list takes more time than a draft saves. */
const MOST_LISTED = 300;

const span = new Uint8Array(256);

/** Yields one guess after another, each on top of those before. It uses up `matcher`. */
export function* guesses(matcher: EngineMatcher, written: Bytes, sources: Sources): Generator<Guess> {
  for (let text = written; ; ) {
    const guess = nextGuess(matcher, text, sources);
    if (!guess?.bytes || !matcher.acceptBytes(guess.bytes)) return;
    text += guess.bytes;
    yield guess;
  }
}

function nextGuess(matcher: EngineMatcher, written: Bytes, sources: Sources): Guess | undefined {
  if (matcher.inProse()) return copy(written, sources);
  const forced = matcher.lookAhead(span);
  if (forced > 0) return { kind: 'forced', bytes: String.fromCharCode(...span.subarray(0, forced)) };

  const slots = matcher.slots();
  const soFar = written.slice(written.length - matcher.openLength);
  const open = slots.find(({ kind }) => kind === 'open');
  const guess = open
    ? inOpenSlot(matcher, open, soFar, written, sources)
    : fromList(matcher, slots, soFar, written, sources);
  if (guess || (open && matcher.openKinds & SLOT_BITS.open && openQuotes(soFar, open)))
    return guess ?? copy(written, sources);
  return punctuation(matcher, written, sources);
}

/** The first key in the schema's order that is not written yet, or the value that the request has most of. */
function fromList(matcher: EngineMatcher, slots: readonly Slot[], soFar: Bytes, written: Bytes, sources: Sources) {
  // The slot for required keys is compiled last.
  const options = slots
    .toSorted((a, b) => b.start - a.start)
    .flatMap(({ kind, listed, quotes }) =>
      listed.slice(0, MOST_LISTED).map((value) => ({ kind, value, spelling: spell(value, quotes[0]) })),
    )
    .filter(({ spelling }) => spelling.startsWith(soFar))
    .filter(({ spelling }) => matcher.wouldAccept(spelling.slice(soFar.length)));
  if (options.length === 0 || options.some(({ spelling }) => spelling === soFar)) return undefined;
  const rest = ({ spelling }: { spelling: Bytes }): Bytes => spelling.slice(soFar.length);
  if (options[0].kind === 'key') return { kind: 'key', bytes: rest(options[0]) } as const;

  // A turn's calls are most often to the same tool.
  const scores = options.map(({ kind, value, spelling }) =>
    kind === 'name' && written.includes(spelling) ? 2 : shareIn(sources.requestTrigrams, String(value)),
  );
  const best = Math.max(...scores);
  return {
    kind: best >= MENTIONED ? 'mentioned value' : 'listed value',
    bytes: rest(options[scores.indexOf(best)]),
  } as const;
}

function inOpenSlot(
  matcher: EngineMatcher,
  slot: Slot,
  soFar: Bytes,
  written: Bytes,
  sources: Sources,
): Guess | undefined {
  const [usual] = slot.quotes;
  if (soFar === '' && usual) return { kind: 'punctuation', bytes: usual.open };
  const quotes = openQuotes(soFar, slot);
  if (!quotes) {
    const before = written.slice(0, written.length - soFar.length);
    const number = unusedNumbers(before, sources).find((each) => each.startsWith(soFar));
    const bytes = number?.slice(soFar.length);
    if (soFar === '') return { kind: 'number', bytes: bytes ?? '' };
    return bytes && matcher.wouldAccept(bytes) ? { kind: 'number', bytes } : undefined;
  }

  const text = soFar.slice(quotes.open.length);
  const at = text === '' ? -1 : sources.request.toLowerCase().indexOf(text.toLowerCase());
  if (at < 0) return undefined;
  const after = sources.request.slice(at + text.length);
  const restOfWord = WORD_START.exec(after)?.[0];
  if (restOfWord) return { kind: 'rest of word', bytes: restOfWord };
  // A word that the prompt has only once is part of what the user said. One that it has more often joins such parts.
  const word = JOINED_WORD.exec(after)?.[0];
  const elsewhere = word && sources.prompt.split(`${word} `).length - (after[word.length] === ' ' ? 2 : 1);
  if (word && elsewhere === 0) return { kind: 'next word', bytes: word };
  return { kind: 'closing quote', bytes: quotes.close || '\n</' };
}

/** The quotes of a string that has begun and not ended. Only what follows a quote shows that it closes, so a comma is added. */
function openQuotes(soFar: Bytes, slot: Slot): Quotes | undefined {
  const { quotes, tail } = readScalar(`${soFar},`, slot);
  return tail === undefined ? quotes : undefined;
}

/** Where a list may end or go on, it goes on while the request has numbers that are not written yet. */
function punctuation(matcher: EngineMatcher, written: Bytes, sources: Sources): Guess | undefined {
  matcher.lookAhead(span);
  const isAllowed = (byte: Bytes): boolean => matcher.mayFollowSpan(byte.charCodeAt(0));
  const [closer, other] = [CLOSERS.find(isAllowed), OTHER_PUNCTUATION.find(isAllowed)];
  if (!closer || !other) return { kind: 'punctuation', bytes: closer ?? other ?? '' };
  // The look ahead also has what a list's bounds rule out.
  const goesOn =
    !matcher.wouldAccept(closer) || (unusedNumbers(written, sources).length > 0 && matcher.wouldAccept(other));
  return goesOn ? { kind: 'next member', bytes: other } : { kind: 'last member', bytes: closer };
}

function unusedNumbers(written: Bytes, { request }: Sources): Bytes[] {
  const used = new Set(written.match(NUMBERS));
  return (request.match(NUMBERS) ?? []).filter((number) => !used.has(number));
}

function copy(written: Bytes, { prompt }: Sources): Guess | undefined {
  for (const [kind, length] of COPIES) {
    if (written.length < length) continue;
    const end = written.slice(-length);
    for (const source of [written.slice(0, -1), prompt]) {
      const at = source.lastIndexOf(end);
      if (at >= 0) return { kind, bytes: NEXT_WORD.exec(source.slice(at + length, at + length + 32))?.[0] ?? '' };
    }
  }
  return undefined;
}
