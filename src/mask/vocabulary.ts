import { ToolmaskError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { type StringSlice, sliceStrings } from './string-slices.js';
import type { Spellings } from './token-order.js';
import { ROOT, SPECIAL_ROOT, type Trie } from './trie.js';
import { TrieBuilder } from './trie-builder.js';

export interface VocabularyOptions {
  /** Each token's bytes, by id. Empty tokens are never allowed. */
  readonly tokens: readonly Uint8Array[];
  /** Control tokens. Their bytes are their spelling, and each is allowed only where that whole marker is expected. */
  readonly special?: readonly number[];
  /** The tokens that end a turn. */
  readonly end: readonly number[];
}

/** Opaque and cloneable. It is valid within one version of the package. */
export interface Vocabulary {
  /** The number of tokens. A mask has `Math.ceil(size / 32)` words. */
  readonly size: number;
  /** @internal */
  readonly spellings: Spellings;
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
/** @internal */
const EMPTY_TOKEN = 3;

/** Prepares a tokeniser's vocabulary for matching. Do it once for a model: every matcher can share the result. */
export function createVocabulary({ tokens, special, end }: VocabularyOptions): Vocabulary {
  return withEnd(indexTokens(tokens, special), end);
}

/** @internal The slow part of `createVocabulary`, which an engine can do before it knows the end tokens. */
export function indexTokens(tokens: readonly Uint8Array[], special: readonly number[] = []): Omit<Vocabulary, 'end'> {
  const { spellings, longestToken } = pack(tokens);
  const size = tokens.length;
  const kinds = new Uint8Array(size);
  for (const id of checkIds('special', special, size)) kinds[id] = SPECIAL_TOKEN;
  for (let id = 0; id < size; id++) if (spellings.offsets[id] === spellings.offsets[id + 1]) kinds[id] = EMPTY_TOKEN;
  const idsOf = (kind: number): Int32Array => {
    const ids = new Int32Array(size);
    let count = 0;
    for (let id = 0; id < size; id++) if (kinds[id] === kind) ids[count++] = id;
    return ids.slice(0, count);
  };

  const builder = new TrieBuilder(spellings);
  const specialIds = idsOf(SPECIAL_TOKEN);
  for (let root = ROOT; root <= SPECIAL_ROOT; root++) builder.addRoot();
  const ordinary = idsOf(ORDINARY_TOKEN);
  builder.fill(ROOT, ordinary);
  builder.fill(SPECIAL_ROOT, specialIds);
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

function pack(tokens: readonly Uint8Array[]): { spellings: Spellings; longestToken: number } {
  if (!Array.isArray(tokens))
    throw new ToolmaskError('invalid-option', 'Pass `tokens` as an array of Uint8Array, by id.');
  if (tokens.length > LIMITS.tokens)
    throw new ToolmaskError('limit-exceeded', `A vocabulary may have ${LIMITS.tokens} tokens. Pass fewer.`);
  const offsets = new Int32Array(tokens.length + 1);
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
    offsets[id + 1] = offsets[id] + token.length;
    longestToken = Math.max(longestToken, token.length);
  }
  const bytes = new Uint8Array(offsets[tokens.length]);
  for (let id = 0, to = 0; id < tokens.length; id++) {
    const token = tokens[id];
    for (let at = 0; at < token.length; at++) bytes[to++] = token[at];
  }
  return { spellings: { bytes, offsets }, longestToken };
}

function checkIds(name: string, ids: readonly number[], size: number): readonly number[] {
  for (const id of ids) {
    if (!Number.isInteger(id) || id < 0 || id >= size) {
      throw new ToolmaskError('invalid-option', `\`${name}\` lists ${id}. Use token ids from 0 to ${size - 1}.`);
    }
  }
  return ids;
}
