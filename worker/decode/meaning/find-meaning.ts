/**
 * A mask that bans one token at a time picks for the model. With `Read Dune` and `🎂 Bake a cake` on a list, a model that
 * starts on `Bake` is turned to the wrong one, and one that wants to end an integer at `2.5` is driven on to `2.5e3`. So
 * when the mask bans what a model is sure of, inside a value, the model first writes on unmasked to the value's end:
 *
 * - If what it meant is an allowed value in another spelling, the turn goes back and takes that value.
 * - If not, the turn ends there, and the page says why.
 * - But where the app has settled that one of a list is right, it gets the one that is likeliest as a whole.
 */
import { EXAMPLE_TOOL_NAME } from '../../../src/formats/write/instructions.js';
import type { Scalar, Slot } from '../../../src/mask/layout.js';
import { bytesOf } from '../bytes.js';
import type { Decoding } from '../decoding.js';
import type { Likelihood } from '../likelihood.js';
import type { Verdict } from '../write-turn.js';
import { type Place, wrongLength } from './ban.js';
import { likeliest } from './likeliest.js';
import { respellingsOfMoment } from './moments.js';
import { nearValues, plainMatch, saysTheSame } from './plain-match.js';
import { refuse, refuseLength } from './refuse.js';
import { type Rewrite, respell, rewrite } from './respell.js';
import { bareValue } from './spelling.js';
import { type Meant, type RunningTurn, writeOn } from './write-on.js';

export async function actOnMeaning(
  turn: RunningTurn,
  place: Place,
  wanted: Likelihood,
  isProven: boolean,
): Promise<Verdict> {
  const { decoding, flags } = turn;
  const meant = await writeOn(turn, place, wanted, isProven);
  if (meant === 'aborted') return { finish: 'aborted' };
  const { slots, before, endedAt = -1 } = place;
  if (!meant || meant.bytes.length <= endedAt) return 'stands';
  const listed = [...new Set(slots.flatMap((slot) => slot.listed))];

  const same = inAllowedSpelling(decoding, place, meant, listed);
  if (same) {
    if (same.changesNothing) return 'stands';
    decoding.rewrite(same.kept, same.tokens, meant.chance);
    const length = same.endsWithValue && meant.tail ? wrongLength(decoding, meant.tail) : undefined;
    return length ? refuseLength(decoding, length) : 'overruled';
  }

  const isName = slots.every(({ kind }) => kind === 'name');
  // A small model copies the name from the prompt's example. It then means to make a call, and no absent tool.
  const isSettled = isName
    ? !flags.refusesNames || meant.value === EXAMPLE_TOOL_NAME
    : slots.some(({ hasCandidates }) => hasCandidates);
  if (isSettled) return takeLikeliest(turn, place, listed, meant.tail);

  const rest = (before + meant.bytes).slice(decoding.written.length);
  const value = meant.tail === undefined ? `${meant.text}…` : meant.value;
  const closest = meant.isInList ? [] : nearValues(String(value), listed);
  return refuse(decoding, rest, {
    kind: isName ? 'name' : 'value',
    value: meant.isInList ? [value, '…'] : value,
    closest,
  });
}

function inAllowedSpelling(decoding: Decoding, place: Place, meant: Meant, listed: Scalar[]): Rewrite | undefined {
  const { bytes, quotes, tail } = meant;
  if (meant.isUnclear || meant.isInList) return undefined;
  // The value may be right as it stands, and only what follows it wrong.
  const asWritten =
    bytes && tail !== undefined && rewrite(decoding, place, bytes + bytesOf(quotes?.close ?? ''), quotes, tail);
  if (asWritten) return asWritten;
  for (const value of readings(meant, listed, place.slots)) {
    const respelt = respell(decoding, place, value, tail);
    if (respelt) return respelt;
  }
  return undefined;
}

/** The values that say the same as what the model wrote, the closest first. */
function readings({ value, text, quotes, tail }: Meant, listed: Scalar[], slots: readonly Slot[]): Scalar[] {
  if (tail === undefined) return quotes ? [text] : [];
  // `null` means that there is no value, and is not the word.
  if (value === null) return [null];
  const named = plainMatch(text, listed);
  const trimmed = text.trim();
  const bare = bareValue(trimmed);
  const isWord = typeof bare === 'string' && /\p{L}/u.test(bare);
  // A word with no quotes may be a variable or `undefined`, so it is only ever taken for a listed one.
  const mayBeText = slots.some(({ kind }) => kind === 'open') && (quotes || !isWord);
  const cases = [trimmed.toLowerCase(), trimmed.toUpperCase()].filter((each) => saysTheSame(each, trimmed));
  return [
    ...(quotes || !isWord ? [value] : []),
    ...(named === undefined ? [] : [named]),
    ...(mayBeText ? [trimmed, ...cases, ...respellingsOfMoment(trimmed)] : []),
    ...(typeof bare === 'string' || (bare === null && trimmed !== 'null') ? [] : [bare]),
  ];
}

async function takeLikeliest(
  { decoding, predictor }: RunningTurn,
  place: Place,
  listed: Scalar[],
  tail = '',
): Promise<Verdict> {
  const rewrites = listed
    .flatMap((value) => respell(decoding, place, value, tail) ?? [])
    .filter(
      ({ kept, tokens, changesNothing }) => !changesNothing && kept + tokens.length <= decoding.options.maxTokens,
    );
  if (rewrites.length === 0) return 'stands';
  const best = await likeliest(predictor, decoding.tokens, rewrites);
  if (best) decoding.rewrite(best.kept, best.tokens, best.chance);
  return best ? 'overruled' : { finish: 'aborted' };
}
