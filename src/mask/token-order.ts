/** The tokens' bytes, end to end. Token `id` runs from `offsets[id]` up to `offsets[id + 1]`. */
export interface Spellings {
  readonly bytes: Uint8Array;
  readonly offsets: Int32Array;
}

/** Tokens in the order of their bytes. */
export interface TokenOrder {
  readonly ids: Int32Array;
  /** Where each one's bytes start and end. */
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** How many bytes each has in common with the one before it. */
  readonly shared: Uint16Array;
}

/** Under this size, insertion sort beats counting 257 buckets. */
const SMALL_RANGE = 24;
/** The sort key of a token that has no more bytes. Any other key is the byte plus one. */
const ENDED = 0;
/** An entry is a key above a token's index. */
const KEY_SHIFT = 22;
const INDEX = (1 << KEY_SHIFT) - 1;

/** Sorts the tokens on one byte after another, each without its first `skipped(index)` bytes. */
export function orderTokens(
  { bytes, offsets }: Spellings,
  ids: ArrayLike<number>,
  skipped: (index: number) => number,
): TokenOrder {
  const count = ids.length;
  const [entries, spare, starts, ends] = [0, 1, 2, 3].map(() => new Int32Array(count));
  const shared = new Uint16Array(count);
  const buckets = new Int32Array(258);
  for (let index = 0; index < count; index++) {
    entries[index] = index;
    starts[index] = offsets[ids[index]] + skipped(index);
    ends[index] = offsets[ids[index] + 1];
  }

  // Each long loop has a function to itself. V8 optimises it mid-run, and would throw that away at the code after it.
  function insertionSort(start: number, end: number): void {
    for (let at = start + 1; at < end; at++) {
      const entry = entries[at];
      let to = at;
      for (; to > start && entries[to - 1] > entry; to--) entries[to] = entries[to - 1];
      entries[to] = entry;
    }
  }

  function countKeys(start: number, end: number): void {
    for (let at = start; at < end; at++) buckets[(entries[at] >>> KEY_SHIFT) + 1]++;
  }

  function bucketSort(start: number, end: number): void {
    buckets.fill(0);
    countKeys(start, end);
    for (let key = 1; key < buckets.length; key++) buckets[key] += buckets[key - 1];
    for (let at = start; at < end; at++) spare[buckets[entries[at] >>> KEY_SHIFT]++] = entries[at];
    entries.set(spare.subarray(0, end - start), start);
  }

  function setKeys(start: number, end: number, depth: number): void {
    for (let at = start; at < end; at++) {
      const index = entries[at] & INDEX;
      const cursor = starts[index] + depth;
      entries[at] = ((cursor === ends[index] ? ENDED : bytes[cursor] + 1) << KEY_SHIFT) | index;
    }
  }

  function runEnd(start: number, end: number): number {
    const key = entries[start] >>> KEY_SHIFT;
    let to = start + 1;
    while (key !== ENDED && to < end && entries[to] >>> KEY_SHIFT === key) to++;
    return to;
  }

  function sort(start: number, end: number, depth: number): void {
    setKeys(start, end, depth);
    if (end - start < SMALL_RANGE) insertionSort(start, end);
    else bucketSort(start, end);
    for (let from = start, to = start; from < end; from = to) {
      to = runEnd(from, end);
      if (from > start) shared[from] = depth;
      if (to - from > 1) sort(from, to, depth + 1);
    }
  }

  function inOrder(values: ArrayLike<number>): Int32Array {
    const ordered = new Int32Array(count);
    for (let at = 0; at < count; at++) ordered[at] = values[entries[at] & INDEX];
    return ordered;
  }

  sort(0, count, 0);
  return { ids: inOrder(ids), starts: inOrder(starts), ends: inOrder(ends), shared };
}
