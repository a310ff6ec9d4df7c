import type { EngineMatcher } from '../../src/mask/matcher/engine-matcher.js';
import { bytesAfter } from '../../src/mask/vocabulary/trie.js';
import { tokenBytes, type Vocabulary } from '../../src/mask/vocabulary/vocabulary.js';
import type { Tokenizer } from '../tokens/tokenizer.js';
import { textOf } from './bytes.js';

/** The most bytes that one look ahead takes. A longer span is forced in several. */
const LOOK_AHEAD_BYTES = 4096;

/** A character changes the tokens before it only this many bytes back, and not past a space. */
const SPLIT_REACH = 32;
const SPACE = 0x20;

const ahead = new Uint8Array(LOOK_AHEAD_BYTES);

export interface ForcingContext {
  readonly matcher: EngineMatcher;
  readonly vocabulary: Vocabulary;
  readonly tokenizer: Tokenizer;
  /** The matcher's present mask. */
  mask(): Int32Array;
}

/**
 * Yields the tokens that must come next, as the model's own tokeniser would spell them. The caller accepts each one
 * before it asks for the next.
 */
export function* forcedTokens(context: ForcingContext): Generator<number> {
  const { matcher, vocabulary, tokenizer } = context;
  for (;;) {
    const length = matcher.lookAhead(ahead);
    if (length === 0 || isContinuationByte(ahead[0])) return;
    const text = textOf(ahead.subarray(0, length));
    let rest = new TextEncoder().encode(text);
    const tokens = tokenizer.continuation(text, true);

    let forced = 0;
    let atCharacter = true;
    for (const token of tokens) {
      const bytes = tokenBytes(vocabulary, token);
      if (!startsWith(rest, bytes) || !matcher.allows(token)) break;
      if (atCharacter && (couldMerge(context, rest) || couldSplit(context, rest, token))) return;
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

/**
 * Whether some next character makes the tokeniser start the rest of the span with another token. `}}` may be one token
 * before `]`, but `}` and `},` before a comma: forcing it would tell the model that the list is over.
 */
function couldSplit({ matcher, vocabulary, tokenizer }: ForcingContext, rest: Uint8Array, token: number): boolean {
  if (rest.length > SPLIT_REACH || rest.includes(SPACE, 1)) return false;
  const joiners = new Set([...rest.keys()].flatMap((start) => [...bytesAfter(vocabulary.trie, rest.subarray(start))]));
  return [...joiners]
    .filter((byte) => byte < 0x80 && matcher.mayFollowSpan(byte))
    .some((byte) => tokenizer.continuation(textOf(rest) + String.fromCharCode(byte), true)[0] !== token);
}

function startsWith(bytes: Uint8Array, prefix: Uint8Array): boolean {
  return prefix.length > 0 && prefix.every((byte, index) => byte === bytes[index]);
}

function isContinuationByte(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}
