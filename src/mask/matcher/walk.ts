import type { Trie } from '../vocabulary/trie.js';
import type { Frames } from './frames.js';

/** A walk down a trie, as the walkers of texts and numbers see it. They report what they read, and hand control back. */
export interface Walk {
  readonly code: Int32Array;
  readonly trie: Trie;
  readonly frames: Frames;
  /** How many tokens the text has so far, which a token budget is held against. */
  readonly acceptedTokens: number;
  /** Notes that the bytes up to `node` can be read. The other arguments are the thread that they leave. */
  reach(node: number, pc: number, frame: number, state: number, length: number, partial: number, hash: number): void;
  /** Goes on at the start of instruction `pc`, having just read the byte that leads to `node`. */
  arrive(pc: number, node: number, frame: number): void;
  /** Runs the program from the start of instruction `pc` over the bytes below `node`. */
  run(pc: number, node: number, frame: number): void;
  isLeaf(node: number): boolean;
  /** Allows the ids in `tokens` from `start` up to `end`. */
  include(tokens: Int32Array, start: number, end: number): void;
  /** Allows every token of a precomputed mask. */
  merge(mask: Uint32Array): void;
  /** Does as `merge` for a mask that never changes. Many threads may bring the same one, and once is enough. */
  mergeShared(mask: Uint32Array): void;
}
