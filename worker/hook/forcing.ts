import type { TokenMatcher } from '../../src/mask/matcher.js';
import { tokenBytes, type Vocabulary } from '../../src/mask/vocabulary.js';
import type { Tokenizer } from './tokenizer.js';

/** The most bytes that one look ahead takes. A longer span is forced in several. */
const LOOK_AHEAD_BYTES = 4096;

const ahead = new Uint8Array(LOOK_AHEAD_BYTES);

export interface ForcingContext {
  readonly matcher: TokenMatcher;
  readonly vocabulary: Vocabulary;
  readonly tokenizer: Tokenizer;
  /** The matcher's present mask. */
  mask(): Uint32Array;
}

/**
 * Yields the tokens that must come next, as the model's own tokeniser would spell them, if there are `minTokens` or
 * more. The caller accepts each one before it asks for the next.
 */
export function* forcedTokens(context: ForcingContext, minTokens: number): Generator<number> {
  const { matcher, vocabulary, tokenizer } = context;
  for (let needed = minTokens; ; needed = 1) {
    const length = matcher.lookAhead(ahead);
    if (length === 0 || isContinuationByte(ahead[0])) return;
    // A request cannot start inside a character, so a span ends on a whole one.
    const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(ahead.subarray(0, length), { stream: true });
    let rest = new TextEncoder().encode(text);
    const tokens = tokenizer.continuation(text, true);
    if (tokens.length < needed) return;

    let forced = 0;
    let atCharacter = true;
    for (const token of tokens) {
      const bytes = tokenBytes(vocabulary, token);
      if (!startsWith(rest, bytes) || !matcher.allows(token)) break;
      if (atCharacter && couldMerge(context, rest)) return;
      yield token;
      forced++;
      rest = rest.subarray(bytes.length);
      atCharacter = !isContinuationByte(rest[0] ?? 0);
    }
    if (forced === 0) return;
  }
}

/** Whether an allowed token covers the rest of the span and more. The model must be left to choose it. */
function couldMerge({ vocabulary, mask }: ForcingContext, rest: Uint8Array): boolean {
  const allowed = mask();
  for (let word = 0; word < allowed.length; word++) {
    for (let bits = allowed[word]; bits !== 0; bits &= bits - 1) {
      const bytes = tokenBytes(vocabulary, word * 32 + 31 - Math.clz32(bits & -bits));
      if (bytes.length > rest.length && startsWith(bytes, rest)) return true;
    }
  }
  return false;
}

function startsWith(bytes: Uint8Array, prefix: Uint8Array): boolean {
  return prefix.length > 0 && prefix.every((byte, index) => byte === bytes[index]);
}

function isContinuationByte(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}
