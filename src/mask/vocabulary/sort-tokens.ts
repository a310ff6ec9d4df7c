import type { PackedTokens } from './packed-tokens.js';

// The built-in sort of a typed array is far quicker than one with a comparator, so tokens are sorted as 64-bit keys.
// From the top, a key holds a token's next few bytes, padded with zeros, then how many of them it really has, and then
// its id. Tokens that tie are sorted again by their next few bytes. Keys are written as two 32-bit words, the low one
// first.
const KEY_BYTES = 5;
const ID_BITS = 21;
const ID = (1 << ID_BITS) - 1;
const COUNT = 7;

interface Sorting {
  readonly spellings: PackedTokens;
  readonly ids: Int32Array;
  readonly keys: BigUint64Array;
  readonly words: Int32Array;
  readonly shared: Uint16Array;
}

/** Sorts `ids` by their bytes, in place. Returns how many bytes each has in common with the one before it. */
export function sortTokens(spellings: PackedTokens, ids: Int32Array): Uint16Array {
  const keys = new BigUint64Array(ids.length);
  const shared = new Uint16Array(ids.length);
  sortRange({ spellings, ids, keys, words: new Int32Array(keys.buffer), shared }, 0, ids.length, 0);
  return shared;
}

/** The tokens from `start` up to `end` share their first `depth` bytes. */
function sortRange(sorting: Sorting, start: number, end: number, depth: number): void {
  writeKeys(sorting, start, end, depth);
  sorting.keys.subarray(start, end).sort();
  readKeys(sorting, start, end, depth);
  sortTies(sorting, start, end, depth + KEY_BYTES);
}

function writeKeys(
  { spellings: { bytes, offsets }, ids, words }: Sorting,
  start: number,
  end: number,
  depth: number,
): void {
  for (let at = start; at < end; at++) {
    const cursor = offsets[ids[at]] + depth;
    const count = Math.min(offsets[ids[at] + 1] - cursor, KEY_BYTES);
    let high = 0;
    for (let byte = 0; byte < 4; byte++) high = (high << 8) | (byte < count ? bytes[cursor + byte] : 0);
    words[2 * at] = (count === KEY_BYTES ? bytes[cursor + 4] << 24 : 0) | (count << ID_BITS) | ids[at];
    words[2 * at + 1] = high;
  }
}

function readKeys({ ids, words, shared }: Sorting, start: number, end: number, depth: number): void {
  for (let at = start; at < end; at++) {
    ids[at] = words[2 * at] & ID;
    if (at === start) continue;
    const high = words[2 * at + 1] ^ words[2 * at - 1];
    const equalBits = high === 0 ? 32 + Math.clz32(words[2 * at] ^ words[2 * at - 2]) : Math.clz32(high);
    shared[at] = depth + Math.min(equalBits >>> 3, (words[2 * at - 2] >>> ID_BITS) & COUNT);
  }
}

function sortTies(sorting: Sorting, start: number, end: number, depth: number): void {
  const { shared } = sorting;
  for (let from = start, to = start + 1; from < end; to++) {
    if (to < end && shared[to] === depth) continue;
    if (to - from > 1) sortRange(sorting, from, to, depth);
    from = to;
  }
}
