/**
 * Most masks are asked for inside a JSON string that may hold anything, where nearly every token is allowed. What each
 * token does there depends on no schema, so it is worked out once for a vocabulary. A token either is invalid in a
 * string, or stays inside it, or closes it. Those that stay inside are sorted by length, which gives a ready mask for
 * any remaining `maxLength`. Those that close it, the "closers", get small tries of their own.
 */
import { LIMITS } from '../../limits.js';
import { BACKSLASH, decode, isAlphanumeric, isPartial, LAST_CODE_POINT } from '../characters.js';
import { JSON_QUOTED, UNBOUNDED } from '../layout.js';
import { NO_STATE, step } from '../text-step.js';
import { type PackedTokens, pack } from '../vocabulary/packed-tokens.js';
import { CHILDREN_END, FIRST_CHILD, NODE_SIZE, ROOT, setBits, TOKENS_END, type Trie } from '../vocabulary/trie.js';
import type { TrieBuilder } from '../vocabulary/trie-builder.js';

/** What the tokens below one trie node do to a JSON string that may hold anything. */
export interface StringSlice {
  /** The tokens that stay inside the string, shortest first. */
  readonly inside: Int32Array;
  /** How many of them have at most each length, in characters. */
  readonly counts: Int32Array;
  /** For each length, the mask of the tokens that are no longer. Only the root has enough tokens to need these. */
  readonly masks: readonly Uint32Array[];
  /** The root of a trie of the tokens that add to the string and then close it. */
  readonly closers: number;
  /** The root of a trie of what those tokens hold after the quote. Most share it, so this one is far smaller. */
  readonly tails: number;
  /** The most characters that a closer adds. */
  readonly longestCloser: number;
  /** Whether a closer has a letter or a digit before its quote. Most tokenisers split there. */
  readonly closesAfterWord: boolean;
  /** Whether a closer goes on to a comma and another whole string, which could repeat the one that it closed. */
  readonly closesTwice: boolean;
}

const FIRST_SURROGATE = 0xd800;
/** One accepting state, whose edges hold every code point but the surrogates. */
const ANY_TEXT = Int32Array.of(0, UNBOUNDED, 0, 2, 0, FIRST_SURROGATE - 1, 0, 0xe000, LAST_CODE_POINT, 0);
/** For a byte that starts a plain character, how many follow it, whatever their bits. Otherwise -1. */
const BYTES_AFTER = Int8Array.from({ length: 256 }, (_, byte) => {
  if (byte < 0x80) return byte < 0x20 || byte === JSON_QUOTED || byte === BACKSLASH ? -1 : 0;
  if (byte >= 0xc2 && byte < 0xe0) return 1;
  return byte > 0xe0 && byte < 0xf0 && byte !== 0xed ? 2 : -1;
});
/** Under this many children, a plain walk below an opening quote is as fast. */
const MANY_CHILDREN = 4;

interface Closer {
  readonly id: number;
  /** How many characters it adds to the string. */
  readonly length: number;
  /** The position of its quote among the vocabulary's bytes. */
  readonly quote: number;
}

/** Slices for the root, and for each node that may be an opening quote with many tokens below it, such as ` "`. */
export function sliceStrings(
  builder: TrieBuilder,
  spellings: PackedTokens,
  ordinary: Int32Array,
  words: number,
): Map<number, StringSlice> {
  const { bytes, offsets } = spellings;
  const slices = new Map<number, StringSlice>();
  for (const [node, depth] of findOpenings(builder)) {
    // In the order of their ids, the tokens' bytes are read straight through.
    const ids = node === ROOT ? ordinary : tokensBelow(builder, node);
    const closers: Closer[] = [];
    const lengths = readTokens(spellings, ids, depth, closers);
    const counts = runningTotals(countLengths(lengths));
    const inside = sortByLength(ids, lengths, counts);
    const tails = closers.map(({ id, quote }) => bytes.subarray(quote + 1, offsets[id + 1]));
    const plant = (spelt: Uint8Array[]): number =>
      builder.fill(
        builder.addRoot(),
        pack(spelt),
        Int32Array.from(closers.keys()),
        Int32Array.from(closers, ({ id }) => id),
      );
    slices.set(node, {
      inside,
      counts,
      masks: node === ROOT ? masksByLength(inside, counts, words) : [],
      closers: plant(closers.map(({ id }) => bytes.subarray(offsets[id] + depth, offsets[id + 1]))),
      tails: plant(tails),
      longestCloser: closers.reduce((most, { length }) => Math.max(most, length), 0),
      closesAfterWord: closers.some(({ quote }) => isAlphanumeric(bytes[quote - 1])),
      closesTwice: tails.some((tail) => /^[^,]*,[^"]*"[^"]*"/.test(String.fromCharCode(...tail))),
    });
  }
  return slices;
}

/** Each node to slice, with its depth. */
function findOpenings({ labels, nodes }: Trie): Map<number, number> {
  const depths = new Map([[ROOT, 0]]);
  const visit = (node: number, depth: number): void => {
    const first = nodes[node * NODE_SIZE + FIRST_CHILD];
    const end = nodes[node * NODE_SIZE + CHILDREN_END];
    if (labels[node] === JSON_QUOTED && end - first >= MANY_CHILDREN) depths.set(node, depth);
    for (let child = first; child < end && labels[child] < 0x80; child++)
      if (!isAlphanumeric(labels[child])) visit(child, depth + 1);
  };
  visit(ROOT, 0);
  return depths;
}

function tokensBelow({ nodes, tokens }: Trie, node: number): Int32Array {
  let last = node;
  while (nodes[last * NODE_SIZE + CHILDREN_END] > nodes[last * NODE_SIZE + FIRST_CHILD])
    last = nodes[last * NODE_SIZE + CHILDREN_END] - 1;
  return tokens.subarray(nodes[node * NODE_SIZE + TOKENS_END], nodes[last * NODE_SIZE + TOKENS_END]);
}

function readTokens(spellings: PackedTokens, ids: Int32Array, depth: number, closers: Closer[]): Uint16Array {
  const lengths = new Uint16Array(ids.length);
  readPlainTokens(spellings, ids, depth, lengths);
  for (let at = lengths.indexOf(0); at >= 0; at = lengths.indexOf(0, at + 1)) {
    lengths[at] = readToken(spellings, ids[at], depth, closers);
  }
  return lengths;
}

/** Nearly all tokens are whole characters that need no escape, and need no decoder either. The rest are left at 0. */
function readPlainTokens({ bytes, offsets }: PackedTokens, ids: Int32Array, depth: number, lengths: Uint16Array): void {
  for (let index = 0; index < ids.length; index++) {
    let length = 0;
    let owed = 0;
    for (let at = offsets[ids[index]] + depth, end = offsets[ids[index] + 1]; at < end && owed >= 0; at++) {
      if (owed > 0) owed = (bytes[at] & 0xc0) === 0x80 ? owed - 1 : -1;
      else {
        owed = BYTES_AFTER[bytes[at]];
        length++;
      }
    }
    lengths[index] = owed === 0 ? length : 0;
  }
}

/** The characters, a partial one included, that a token adds past `depth` bytes. 0 if it is invalid or closes the string. */
function readToken({ bytes, offsets }: PackedTokens, id: number, depth: number, closers: Closer[]): number {
  let length = 0;
  let partial = 0;
  for (let at = offsets[id] + depth; at < offsets[id + 1]; at++) {
    const byte = bytes[at];
    if (partial === 0) {
      if (byte === JSON_QUOTED) {
        if (length > 0) closers.push({ id, length, quote: at });
        return 0;
      }
      length++;
    }
    const decoded = decode(partial, byte, JSON_QUOTED);
    partial = isPartial(decoded) ? decoded : 0;
    // A character that cannot be completed fails at its last byte, or at the token's.
    const isSettled = partial === 0 ? decoded >= 0 && decoded < FIRST_SURROGATE : at + 1 < offsets[id + 1];
    if (!isSettled && step(ANY_TEXT, 0, decoded, 0, UNBOUNDED) === NO_STATE) return 0;
  }
  return length;
}

function countLengths(lengths: Uint16Array): Int32Array {
  const counts = new Int32Array(LIMITS.tokenBytes + 1);
  for (let at = 0; at < lengths.length; at++) if (lengths[at] > 0) counts[lengths[at]]++;
  return counts;
}

/** Up to the last count that is not 0. */
function runningTotals(counts: Int32Array): Int32Array {
  const totals = counts.slice(0, Math.max(counts.findLastIndex(Boolean), 0) + 1);
  for (let length = 1; length < totals.length; length++) totals[length] += totals[length - 1];
  return totals;
}

function sortByLength(ids: Int32Array, lengths: Uint16Array, counts: Int32Array): Int32Array {
  const inside = new Int32Array(counts[counts.length - 1]);
  const ends = counts.slice();
  for (let at = 0; at < ids.length; at++) if (lengths[at] > 0) inside[--ends[lengths[at]]] = ids[at];
  return inside;
}

function masksByLength(inside: Int32Array, counts: Int32Array, words: number): Uint32Array[] {
  const masks = [new Uint32Array(words)];
  for (let length = 1; length < counts.length; length++) {
    const mask = counts[length] === counts[length - 1] ? masks[length - 1] : masks[length - 1].slice();
    setBits(mask, inside, counts[length - 1], counts[length]);
    masks.push(mask);
  }
  return masks;
}
