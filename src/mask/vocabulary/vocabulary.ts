import { ToolmaskError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { ANYTHING, checkOptions, type Rule } from '../../options.js';
import { type StringSlice, sliceStrings } from '../shortcuts/string-slices.js';
import { type PackedTokens, pack } from './packed-tokens.js';
import type { Trie } from './trie.js';
import { TrieBuilder } from './trie-builder.js';

export interface VocabularyOptions {
  /** Each token's bytes, by id. Empty tokens are never allowed. */
  readonly tokens: readonly Uint8Array[];
  /** Control tokens. Their bytes are their spelling, and each is allowed only where that whole marker is expected. */
  readonly special?: readonly number[];
  /** The tokens that end a turn. */
  readonly end: readonly number[];
}

/**
 * A tokeniser's tokens, indexed for matching. It is opaque and cloneable, and valid within one version of the package.
 */
export interface Vocabulary {
  /** The number of tokens. A mask has `Math.ceil(size / 32)` words. */
  readonly size: number;
  /** @internal */
  readonly spellings: PackedTokens;
  /** @internal */
  readonly kinds: Uint8Array;
  /** @internal */
  readonly special: Int32Array;
  /** @internal */
  readonly end: Int32Array;
  /** @internal */
  readonly longestToken: number;
  /** @internal */
  readonly trie: Trie;
  /** @internal */
  readonly slices: ReadonlyMap<number, StringSlice>;
}

/** @internal */
export const ORDINARY_TOKEN = 0;
/** @internal */
export const SPECIAL_TOKEN = 1;
/** @internal */
export const END_TOKEN = 2;
const EMPTY_TOKEN = 3;

const IDS: Rule = ['a list of token ids', (value) => Symbol.iterator in Object(value)];

/**
 * Prepares a tokeniser's vocabulary for matching. Do it once for a model: every matcher can share the result.
 *
 * @example
 * const tokens = ['{', '}', '"', 'a', '<|end|>'].map((text) => new TextEncoder().encode(text));
 * const vocabulary = createVocabulary({ tokens, special: [4], end: [4] });
 */
export function createVocabulary(options: VocabularyOptions): Vocabulary {
  const { tokens, special, end } = checkOptions(options, {
    tokens: ANYTHING,
    special: IDS,
    end: IDS,
  }) as VocabularyOptions;
  return withEnd(indexTokens(tokens, special), end);
}

/** @internal The slow part of `createVocabulary`, which an engine can do before it knows the end tokens. */
export function indexTokens(tokens: readonly Uint8Array[], special: readonly number[] = []): Omit<Vocabulary, 'end'> {
  const longestToken = checkTokens(tokens);
  const spellings = pack(tokens);
  const size = tokens.length;
  const kinds = kindsOf(spellings, checkIds('special', special, size));
  const ordinary = idsOf(kinds, ORDINARY_TOKEN);
  const specialIds = Int32Array.from(new Set(special)).filter((id) => kinds[id] === SPECIAL_TOKEN);

  const builder = new TrieBuilder();
  const [root, specialRoot] = [builder.addRoot(), builder.addRoot()];
  builder.fill(root, spellings, ordinary);
  builder.fill(specialRoot, spellings, specialIds);
  const slices = sliceStrings(builder, spellings, ordinary, Math.ceil(size / 32));
  const trie = builder.finish();
  return { size, spellings, kinds, special: specialIds, longestToken, trie, slices };
}

/** @internal End tokens stay in the trie, so a mask's bits for them are set or cleared after the walk. */
export function withEnd(indexed: Omit<Vocabulary, 'end'>, end: readonly number[]): Vocabulary {
  if (!end?.length)
    throw new ToolmaskError('invalid-option', 'List at least one token id in `end`, or no text could finish.');
  const kinds = indexed.kinds.slice();
  for (const id of checkIds('end', end, indexed.size)) kinds[id] = END_TOKEN;
  return { ...indexed, kinds, end: Int32Array.from(end) };
}

/** @internal */
export function tokenBytes({ spellings: { bytes, offsets } }: Vocabulary, id: number): Uint8Array {
  return bytes.subarray(offsets[id], offsets[id + 1]);
}

function kindsOf({ offsets }: PackedTokens, special: readonly number[]): Uint8Array {
  const kinds = new Uint8Array(offsets.length - 1);
  for (const id of special) kinds[id] = SPECIAL_TOKEN;
  for (let id = 0; id < kinds.length; id++) if (offsets[id] === offsets[id + 1]) kinds[id] = EMPTY_TOKEN;
  return kinds;
}

function idsOf(kinds: Uint8Array, kind: number): Int32Array {
  const ids = new Int32Array(kinds.length);
  return ids.subarray(0, listIds(kinds, kind, ids));
}

function listIds(kinds: Uint8Array, kind: number, ids: Int32Array): number {
  let count = 0;
  for (let id = 0; id < kinds.length; id++) if (kinds[id] === kind) ids[count++] = id;
  return count;
}

/** Refuses tokens that cannot be indexed, and returns the length of the longest. */
function checkTokens(tokens: readonly Uint8Array[]): number {
  if (!Array.isArray(tokens))
    throw new ToolmaskError('invalid-option', 'Pass `tokens` as an array of Uint8Array, by id.');
  if (tokens.length > LIMITS.tokens)
    throw new ToolmaskError('limit-exceeded', `A vocabulary may have ${LIMITS.tokens} tokens. Pass fewer.`);
  let longestToken = 1;
  for (let id = 0; id < tokens.length; id++) {
    const token: Uint8Array | undefined = tokens[id];
    if (token?.BYTES_PER_ELEMENT !== 1) {
      throw new ToolmaskError(
        'invalid-option',
        `Token ${id} is not a Uint8Array. Pass its bytes, or an empty one if it is unused.`,
      );
    }
    if (token.length > LIMITS.tokenBytes) {
      throw new ToolmaskError(
        'limit-exceeded',
        `Token ${id} has over ${LIMITS.tokenBytes} bytes. Pass it as an empty token.`,
      );
    }
    longestToken = Math.max(longestToken, token.length);
  }
  return longestToken;
}

function checkIds(name: string, ids: readonly number[], size: number): readonly number[] {
  for (const id of ids) {
    if (!Number.isInteger(id) || id < 0 || id >= size) {
      throw new ToolmaskError('invalid-option', `\`${name}\` lists ${id}. Use token ids from 0 to ${size - 1}.`);
    }
  }
  return ids;
}
