import type { Quotes, Scalar } from '../../../src/mask/layout.js';
import { type Bytes, spellingOf, textOf } from '../bytes.js';
import type { Decoding } from '../decoding.js';
import type { Place } from './ban.js';
import { spell } from './spelling.js';

/** Tokens to go in the place of all after the turn's first `kept`. */
export interface Rewrite {
  readonly kept: number;
  readonly tokens: readonly number[];
  /** Whether the turn is spelt so already. */
  readonly changesNothing: boolean;
  /** Whether nothing follows the value. */
  readonly endsWithValue: boolean;
}

const VALUE_ENDERS = [...',}])\n<('];
const span = new Uint8Array(64);

/** As `rewrite`, for a value in any of the spellings that its place has. */
export function respell(decoding: Decoding, place: Place, value: Scalar, tail: Bytes | undefined): Rewrite | undefined {
  const forms = place.slots.flatMap<Quotes | undefined>(({ kind, quotes }) =>
    kind === 'name' && quotes.length === 0 ? [undefined] : quotes,
  );
  for (const quotes of typeof value === 'string' ? new Set(forms) : [undefined]) {
    const found = rewrite(decoding, place, spell(value, quotes, tail !== undefined), quotes, tail);
    if (found) return found;
  }
  return undefined;
}

/**
 * The tokens that put a spelt value at a place, or undefined if the mask does not allow it there. A tokeniser joins a
 * closing quote with what follows, so they go on with `tail`, the model's own next bytes, or else with those that must
 * come. With no tail the value is a string that is still growing.
 */
export function rewrite(
  decoding: Decoding,
  { before }: Place,
  spelling: Bytes,
  quotes: Quotes | undefined,
  tail: Bytes | undefined,
): Rewrite | undefined {
  const { tokens, written, finalCount, lexicon } = decoding;
  let kept = tokens.length;
  let keptLength = written.length;
  while (kept > finalCount && keptLength > 0 && keptLength >= before.length) {
    keptLength -= spellingOf(lexicon.vocabulary, tokens[--kept]).length;
  }
  const whole = before + spelling;
  if (!whole.startsWith(written.slice(0, keptLength))) return undefined;
  const bytes = whole.slice(keptLength);
  const ending = endingAfter(decoding, kept, bytes, tail, quotes);
  const respelt = ending === undefined ? undefined : tokenize(decoding, kept, bytes + ending);
  return respelt && { kept, tokens: respelt, changesNothing: whole + ending === written, endsWithValue: !ending };
}

/** Gives undefined if the bytes are not allowed, or if the value cannot end after them. */
function endingAfter(decoding: Decoding, kept: number, bytes: Bytes, tail: Bytes | undefined, quotes?: Quotes) {
  const matcher = decoding.trial(kept);
  if (!matcher.acceptBytes(bytes)) return undefined;
  if (tail === undefined) return '';
  // Raw text takes nearly any byte, so only its tag shows that it may end.
  if (quotes?.until) {
    const tags = [quotes.until, `\n${quotes.until}`];
    return (tail.startsWith('\n') ? tags.reverse() : tags).find((tag) => matcher.wouldAccept(tag));
  }
  if (tail && matcher.wouldAccept(tail)) return tail;
  // The list's length is for the model to say.
  if (tail && matcher.wouldPassBounds(tail)) return '';
  if (quotes?.close) return /^[^\w<]*/.exec(String.fromCharCode(...span.subarray(0, matcher.lookAhead(span))))?.[0];
  return matcher.allows(decoding.lexicon.end[0]) ? '' : VALUE_ENDERS.find((ender) => matcher.wouldAccept(ender));
}

/** A quote or a tag may be a control token, but a marker inside a value is only text. */
function tokenize(decoding: Decoding, kept: number, bytes: Bytes): number[] | undefined {
  if (bytes === '') return [];
  const { tokenizer, lexicon } = decoding;
  const spelt = (tokens: number[]): Bytes => tokens.map((token) => spellingOf(lexicon.vocabulary, token)).join('');
  const matcher = decoding.trial(kept);
  const tokens: number[] = [];
  for (const token of tokenizer.continuation(textOf(bytes), true)) {
    const isAllowed = !lexicon.end.includes(token) && matcher.allows(token);
    const pieces = isAllowed ? [token] : tokenizer.literal(textOf(spelt([token])));
    if (!pieces.every((piece) => matcher.accept(piece))) return undefined;
    tokens.push(...pieces);
  }
  return spelt(tokens) === bytes ? tokens : undefined;
}
