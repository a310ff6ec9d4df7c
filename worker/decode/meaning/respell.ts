import type { Quotes, Scalar, Slot } from '../../../src/mask/layout.js';
import { type Bytes, spellingOf, textOf } from '../bytes.js';
import type { Decoding } from '../decoding.js';
import { spell } from './spelling.js';

/** The turn's bytes up to a value, and the slots that may be reading that value. There are several in a union. */
export interface Place {
  readonly before: Bytes;
  readonly slots: readonly Slot[];
}

/** Tokens to go in the place of all after the turn's first `kept`. */
export interface Rewrite {
  readonly kept: number;
  readonly tokens: readonly number[];
}

const VALUE_ENDERS = [...',}])\n<('];
const span = new Uint8Array(64);

/**
 * The tokens that put `value` at a place, or undefined if the mask does not allow it there. A tokeniser joins a closing
 * quote with what follows, so they go on with `tail`, the model's own next bytes, or else with those that must come.
 * With no tail the value is a string that is still growing.
 */
export function respell(decoding: Decoding, place: Place, value: Scalar, tail: Bytes | undefined): Rewrite | undefined {
  const { tokens, written, finalCount, lexicon } = decoding;
  let kept = tokens.length;
  let keptLength = written.length;
  while (kept > finalCount && keptLength > 0 && keptLength >= place.before.length) {
    keptLength -= spellingOf(lexicon.vocabulary, tokens[--kept]).length;
  }

  const forms = place.slots.flatMap<Quotes | undefined>(({ kind, quotes }) =>
    kind === 'name' && quotes.length === 0 ? [undefined] : quotes,
  );
  for (const quotes of typeof value === 'string' ? new Set(forms) : [undefined]) {
    const whole = place.before + spell(value, quotes, tail !== undefined);
    if (!whole.startsWith(written.slice(0, keptLength))) continue;
    const bytes = whole.slice(keptLength);
    const ending = endingAfter(decoding, kept, bytes, tail, Boolean(quotes?.close));
    const respelt = ending === undefined ? undefined : tokenize(decoding, kept, bytes + ending);
    if (respelt) return { kept, tokens: respelt };
  }
  return undefined;
}

/** Gives undefined if the bytes are not allowed, or if the value cannot end after them. */
function endingAfter(decoding: Decoding, kept: number, bytes: Bytes, tail: Bytes | undefined, isClosed: boolean) {
  const allows = (ending: Bytes): boolean => decoding.trial(kept).acceptBytes(bytes + ending);
  if (!allows('')) return undefined;
  if (tail === undefined) return '';
  if (tail && allows(tail)) return tail;
  const matcher = decoding.trial(kept);
  matcher.acceptBytes(bytes);
  const forced = String.fromCharCode(...span.subarray(0, matcher.lookAhead(span)));
  if (isClosed) return /^[^\w<]*/.exec(forced)?.[0];
  return matcher.allows(decoding.lexicon.end[0]) ? '' : VALUE_ENDERS.find(allows);
}

/** A quote may be a control token, but a value that spells one is only text. */
function tokenize(decoding: Decoding, kept: number, bytes: Bytes): number[] | undefined {
  if (bytes === '') return [];
  return [true, false]
    .map((parseControl) => decoding.tokenizer.continuation(textOf(bytes), parseControl))
    .find((tokens) => {
      const matcher = decoding.trial(kept);
      const spelling = tokens.map((token) => spellingOf(decoding.lexicon.vocabulary, token)).join('');
      return spelling === bytes && tokens.every((token) => matcher.accept(token));
    });
}
