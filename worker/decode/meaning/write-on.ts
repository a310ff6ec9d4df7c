import { RAW, type Slot } from '../../../src/mask/layout.js';
import type { DecodingFlags } from '../../../src/run/engine.js';
import { type Bytes, bytesOf, spellingOf } from '../bytes.js';
import type { Decoding } from '../decoding.js';
import { Likelihood } from '../likelihood.js';
import type { Predictor } from '../predictor.js';
import { isItem, isMarker, type Place } from './ban.js';
import { readScalar, type Spelt, spell } from './spelling.js';

/** The most tokens that a model writes on for. Enough of a longer value is known by then. */
const MOST_TOKENS = 32;
/** Noise is sure of a token now and then. A model that is unsure of this many next ones in a row meant nothing. */
const UNSURE_TOKENS = 3;

export interface RunningTurn {
  readonly decoding: Decoding;
  readonly predictor: Predictor;
  readonly flags: DecodingFlags;
}

/** A value as the model wrote it with no mask. */
export interface Meant extends Spelt {
  /** From the value's place to the end of its text. */
  readonly bytes: Bytes;
  /** Set if it is the first of several, in a list that stands where one value belongs. */
  readonly isInList?: boolean;
  readonly chance: number;
}

/**
 * Lets the model write its likeliest tokens to the value's end. Gives undefined if it writes no value, or turns out to be
 * noise. `isProven` says that it cannot be, since it was sure of the value's earlier tokens too.
 */
export async function writeOn(
  { decoding, predictor, flags }: RunningTurn,
  place: Place,
  wanted: Likelihood,
  isProven: boolean,
): Promise<Meant | 'aborted' | undefined> {
  const { vocabulary, end } = decoding.lexicon;
  let slot = place.slots.find(({ quotes }) => quotes.length > 0) ?? place.slots[0];
  const tokens = [...decoding.tokens];
  let turn = decoding.written;
  let chance = 1;
  for (let next = wanted, count = 1, unsure = 0; ; count++) {
    const spelling = spellingOf(vocabulary, next.best);
    const soFar = turn.slice(place.before.length);
    let ends = false;
    if (end.includes(next.best)) ends = !startsListed(soFar + spelling, place.slots);
    else if (isMarker(decoding, next.best)) {
      // A format whose quote is a marker may have it round a number. Inside a string, any marker is text.
      if (soFar === '' && slot.quotes.length === 0 && slot.kind !== 'name')
        slot = { ...slot, quotes: [{ open: spelling, close: spelling, quoting: RAW }] };
      else ends = !read(soFar || spelling, slot, place)?.quotes;
    }
    // A newline ends any value that can be ended.
    turn += ends ? '\n' : spelling;
    chance *= next.of(next.best);
    const meant = read(turn.slice(place.before.length), slot, place);
    if (!meant) return undefined;
    if (ends && meant.tail === undefined) {
      const unclosed = read(soFar, slot, place) ?? meant;
      return { ...unclosed, tail: '', isUnclear: true, chance };
    }
    if (ends) return { ...meant, tail: meant.tail?.slice(0, -1), chance };
    const isAtLimit = count >= Math.min(MOST_TOKENS, decoding.room);
    // A small model that fills in an object may recite the schema's list. In a call, the list may mean "all of them".
    const recital = meant.isInList && !flags.weighsProse && recitalOf(turn.slice(place.before.length), slot);
    if (recital === 'whole' || (recital && isAtLimit)) return undefined;
    // What comes after the value says how the turn is to go on from it.
    if ((meant.tail && !recital) || isAtLimit) return { ...meant, chance };

    tokens.push(next.best);
    const logits = await predictor.after(tokens);
    if (!logits) return 'aborted';
    next = new Likelihood(logits);
    if (!isProven && !next.isSure && ++unsure === count && count === UNSURE_TOKENS) return undefined;
  }
}

function recitalOf(bytes: Bytes, { listed }: Slot): 'begun' | 'whole' | undefined {
  const [written, list] = [bytes, bytesOf(JSON.stringify(listed))].map((each) => each.replace(/[ \n]/g, ''));
  if (listed.length < 2) return undefined;
  return written.startsWith(list) ? 'whole' : list.startsWith(written) ? 'begun' : undefined;
}

function startsListed(bytes: Bytes, slots: readonly Slot[]): boolean {
  return slots.some(({ listed, quotes }) =>
    quotes.some((form) => listed.some((value) => spell(value, form).startsWith(bytes))),
  );
}

/** Gives undefined for brackets and punctuation, which are the format's business. The mask corrects those at no loss. */
function read(bytes: Bytes, slot: Slot, place: Place): Omit<Meant, 'chance'> | undefined {
  const isRaw = slot.quotes.some(({ open }) => !open);
  const [lead] = (isRaw ? null : /^\s*(?:\[\s*)?/.exec(bytes)) ?? [''];
  const isBracketed = lead.includes('[');
  const spelt = readScalar(bytes.slice(lead.length), slot, isBracketed || isItem(place));
  const isEmpty = spelt.text === '' && spelt.tail !== undefined;
  if (!spelt.quotes && (isEmpty || /^[{:,]/.test(spelt.text) || (isBracketed && slot.kind === 'name')))
    return undefined;
  if (!isBracketed) return { ...spelt, bytes: bytes.slice(0, lead.length + spelt.bodyLength) };

  // One value in brackets is that value. The page's reader is shown none of them, since it would open a list.
  const [, closer, tail] = /^\s*(\S)(.*)/s.exec(spelt.tail ?? '') ?? [];
  return { ...spelt, bytes: '', tail, isInList: closer !== ']' };
}
