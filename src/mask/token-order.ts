import type { Spellings } from './spellings.js';

/** Under this size, insertion sort beats counting buckets. */
const SMALL_RANGE = 40;
/** A key holds a token's next few bytes as digits. A digit is its byte plus one, or 0 past the token's end. */
const KEY_DIGITS = 3;
const DIGIT_BITS = 9;
const DIGIT = (1 << DIGIT_BITS) - 1;
const BUCKETS = 258;

/** Sorts `ids` by their bytes, in place. Returns how many bytes each has in common with the one before it. */
export function sortTokens(spellings: Spellings, ids: Int32Array): Uint16Array {
  const sorter = new Sorter(spellings, ids);
  sorter.sort(0, ids.length, 0);
  return sorter.shared;
}

class Sorter {
  readonly shared: Uint16Array;
  private readonly spellings: Spellings;
  private readonly ids: Int32Array;
  private readonly keys: Int32Array;
  private readonly spareIds: Int32Array;
  private readonly spareKeys: Int32Array;
  private readonly buckets = new Int32Array(BUCKETS);

  constructor(spellings: Spellings, ids: Int32Array) {
    this.spellings = spellings;
    this.ids = ids;
    this.shared = new Uint16Array(ids.length);
    this.keys = new Int32Array(ids.length);
    this.spareIds = new Int32Array(ids.length);
    this.spareKeys = new Int32Array(ids.length);
  }

  /** The tokens from `start` up to `end` share their first `depth` bytes. */
  sort(start: number, end: number, depth: number): void {
    this.setKeys(start, end, depth);
    if (end - start < SMALL_RANGE) this.insertionSort(start, end);
    else for (let digit = 0; digit < KEY_DIGITS; digit++) this.bucketSort(start, end, digit * DIGIT_BITS);
    this.sortTies(start, end, depth);
  }

  private setKeys(start: number, end: number, depth: number): void {
    const { ids, keys } = this;
    const { bytes, offsets } = this.spellings;
    for (let at = start; at < end; at++) {
      const cursor = offsets[ids[at]] + depth;
      const left = offsets[ids[at] + 1] - cursor;
      keys[at] =
        (left > 0 ? (bytes[cursor] + 1) << (2 * DIGIT_BITS) : 0) |
        (left > 1 ? (bytes[cursor + 1] + 1) << DIGIT_BITS : 0) |
        (left > 2 ? bytes[cursor + 2] + 1 : 0);
    }
  }

  private insertionSort(start: number, end: number): void {
    const { ids, keys } = this;
    for (let at = start + 1; at < end; at++) {
      const id = ids[at];
      const key = keys[at];
      let to = at;
      for (; to > start && keys[to - 1] > key; to--) {
        ids[to] = ids[to - 1];
        keys[to] = keys[to - 1];
      }
      ids[to] = id;
      keys[to] = key;
    }
  }

  private bucketSort(start: number, end: number, shift: number): void {
    const { buckets } = this;
    buckets.fill(0);
    this.countDigits(start, end, shift);
    for (let digit = 1; digit < BUCKETS; digit++) buckets[digit] += buckets[digit - 1];
    this.deal(start, end, shift);
    this.ids.set(this.spareIds.subarray(0, end - start), start);
    this.keys.set(this.spareKeys.subarray(0, end - start), start);
  }

  private countDigits(start: number, end: number, shift: number): void {
    const { keys, buckets } = this;
    for (let at = start; at < end; at++) buckets[((keys[at] >>> shift) & DIGIT) + 1]++;
  }

  private deal(start: number, end: number, shift: number): void {
    const { ids, keys, buckets, spareIds, spareKeys } = this;
    for (let at = start; at < end; at++) {
      const key = keys[at];
      const to = buckets[(key >>> shift) & DIGIT]++;
      spareIds[to] = ids[at];
      spareKeys[to] = key;
    }
  }

  private sortTies(start: number, end: number, depth: number): void {
    const { keys, shared } = this;
    for (let from = start, to = start + 1; from < end; to++) {
      const key = keys[from];
      // As if the keys differed where the token ends, so that tokens with one spelling are never sorted again.
      const difference = (to < end ? key ^ keys[to] : -1) | pastEnd(key);
      if (difference === 0) continue;
      if (to < end) shared[to] = depth + leadingZeroDigits(difference);
      if (to - from > 1) this.sort(from, to, depth + KEY_DIGITS);
      from = to;
    }
  }
}

/** A bit in the key's first digit that lies past its token's end, or 0. */
function pastEnd(key: number): number {
  if ((key & DIGIT) !== 0) return 0;
  return key === 0 ? 1 << (2 * DIGIT_BITS) : (key & (DIGIT << DIGIT_BITS)) === 0 ? 1 << DIGIT_BITS : 1;
}

function leadingZeroDigits(key: number): number {
  return ((Math.clz32(key) - 32 + KEY_DIGITS * DIGIT_BITS) / DIGIT_BITS) | 0;
}
