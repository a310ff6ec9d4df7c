/**
 * A mask that bans one token at a time picks for the model. With `Read Dune` and `🎂 Bake a cake` on a list, a model that
 * starts on `Bake` is turned to the wrong one. So when the mask bans what a model is sure of, inside a value, the model
 * first writes on unmasked to the value's end. What it meant then decides:
 *
 * - If that plainly names an allowed value, the turn goes back and takes that value.
 * - If not, and the turn may be declined, it ends there, and the caller asks the model again.
 * - Otherwise a listed value is the likeliest as a whole, and any other is left to the mask.
 */
import { EXAMPLE_TOOL_NAME } from '../../../src/formats/write/instructions.js';
import type { Scalar, Slot } from '../../../src/mask/layout.js';
import { SPECIAL_TOKEN } from '../../../src/mask/vocabulary/vocabulary.js';
import type { UnmetValue } from '../../../src/plan/read/unmet-value.js';
import { type Bytes, bytesOf, spellingOf } from '../bytes.js';
import type { Decoding } from '../decoding.js';
import { Likelihood } from '../likelihood.js';
import type { Predictor } from '../predictor.js';
import { likeliest } from './likeliest.js';
import { nearValues, plainMatch } from './plain-match.js';
import { type Place, respell } from './respell.js';
import { bareValue, readScalar, type Spelt } from './spelling.js';

/** The most tokens that a model writes on for. Enough of a longer value is known by then. */
const MOST_TOKENS = 32;
/** Noise is sure of a token now and then. A model that is unsure of this many next ones in a row meant nothing. */
const UNSURE_TOKENS = 3;
/** Whitespace, brackets and tags are the format's business, which the mask corrects without changing any meaning. */
const NO_SCALAR = /^[\s[\]{}(),:<]/;

/** The value in which the mask bans `wanted`, if it is in one. */
export function placeOfBan(decoding: Decoding, wanted: number): Place | undefined {
  const bytes = spellingOf(decoding.lexicon.vocabulary, wanted);
  const matcher = decoding.trial();
  let allowed = 0;
  if (!isMarker(decoding, wanted))
    while (allowed < bytes.length && matcher.acceptByte(bytes.charCodeAt(allowed))) allowed++;
  const slots = matcher.slots().filter(({ kind }) => kind !== 'key');
  const isInside = matcher.openLength > 0;
  if (slots.length === 0 || (!isInside && (isMarker(decoding, wanted) || NO_SCALAR.test(bytes.slice(allowed))))) return;
  return { before: (decoding.written + bytes).slice(0, decoding.written.length + allowed - matcher.openLength), slots };
}

/** Gives what the model meant if the turn was declined, and `'mask'` if the next token is left to the mask. */
export async function actOnMeaning(
  decoding: Decoding,
  predictor: Predictor,
  place: Place,
  wanted: Likelihood,
): Promise<UnmetValue | 'rewritten' | 'mask' | 'aborted'> {
  const writtenOn = await writeOn(decoding, predictor, place, wanted);
  if (typeof writtenOn === 'string') return writtenOn;
  const { meant, bytes, chance } = writtenOn;
  const { slots } = place;

  for (const value of readings(meant, slots)) {
    const rewrite = respell(decoding, place, value, meant.tail);
    if (!rewrite) continue;
    if (rewrite.tokens.length === 0) return 'mask';
    decoding.rewrite(rewrite.kept, rewrite.tokens, chance);
    return 'rewritten';
  }

  const kind = slots.some((slot) => slot.kind === 'open') ? 'open' : slots[0].kind;
  // A small model copies the name from the prompt's example. It then means to make a call, and no absent tool.
  const isCopied = kind === 'name' && meant.value === EXAMPLE_TOOL_NAME;
  const { refusesNames, refusesValues } = decoding.options;
  if (!isCopied && (kind === 'name' ? refusesNames : refusesValues)) {
    decoding.breakOff(bytes.slice(0, place.before.length + meant.bodyLength).slice(decoding.written.length));
    const value = meant.tail === undefined ? `${meant.text}…` : meant.value;
    return {
      isName: kind === 'name',
      value,
      closest: nearValues(
        value,
        slots.flatMap((slot) => slot.listed),
      ),
    };
  }

  const listed = kind === 'open' ? [] : new Set(slots.flatMap((slot) => slot.listed));
  const rewrites = [...listed].flatMap((value) => respell(decoding, place, value, '') ?? []);
  const fitting = rewrites.filter(
    ({ kept, tokens }) => tokens.length > 0 && kept + tokens.length <= decoding.options.maxTokens,
  );
  if (fitting.length === 0) return 'mask';
  const best = await likeliest(predictor, decoding.tokens, fitting);
  if (best) decoding.rewrite(best.kept, best.tokens, best.chance);
  return best ? 'rewritten' : 'aborted';
}

/** Lets the model write its likeliest tokens to the value's end. `bytes` are the whole turn's. */
async function writeOn(
  decoding: Decoding,
  predictor: Predictor,
  { before, slots }: Place,
  wanted: Likelihood,
): Promise<{ meant: Spelt; bytes: Bytes; chance: number } | 'mask' | 'aborted'> {
  const slot = slots.find(({ quotes }) => quotes.length > 0) ?? slots[0];
  const closers = slot.quotes.map(({ close }) => bytesOf(close));
  const tokens = [...decoding.tokens];
  let bytes = decoding.written;
  let chance = 1;
  for (let next = wanted, count = 1, unsure = 0; ; count++) {
    const spelling = spellingOf(decoding.lexicon.vocabulary, next.best);
    const ends = isMarker(decoding, next.best) && !closers.includes(spelling);
    if (!ends) bytes += spelling;
    chance *= next.of(next.best);
    const meant = readScalar(bytes.slice(before.length), slot);
    if (ends) return { meant: { ...meant, tail: meant.tail ?? '' }, bytes, chance };
    if (meant.tail !== undefined || count >= MOST_TOKENS) return { meant, bytes, chance };
    if (count >= decoding.room) return 'mask';

    tokens.push(next.best);
    const logits = await predictor.after(tokens);
    if (!logits) return 'aborted';
    next = new Likelihood(logits);
    if (!next.isSure && ++unsure === count && count === UNSURE_TOKENS) return 'mask';
  }
}

/** The values that say the same as what the model wrote, the closest first. */
function readings({ value, text, tail }: Spelt, slots: readonly Slot[]): Scalar[] {
  if (tail === undefined) return [text];
  const named = plainMatch(value, [...new Set(slots.flatMap(({ listed }) => listed))]);
  const values = named === undefined ? [] : [named];
  if (!slots.some(({ kind }) => kind === 'open')) return values;
  // `null` means that there is no value, and is not the word.
  if (value === null) return values;
  const trimmed = text.trim();
  // Models leave the offset out of a time, and its format needs one.
  const times = /\d:\d\d/.test(trimmed) ? [`${trimmed}Z`, `${trimmed}:00Z`] : [];
  return [value, ...values, trimmed, bareValue(trimmed), trimmed.toLowerCase(), trimmed.toUpperCase(), ...times];
}

function isMarker({ lexicon }: Decoding, token: number): boolean {
  return lexicon.vocabulary.kinds[token] === SPECIAL_TOKEN || lexicon.end.includes(token);
}
