/** The worker's side of `shortlist.h`, by which a single token gets exact logits only for its likeliest successors. */
import { KERNELS_ADDRESS } from './install.js';

/** A smaller output layer costs little, and has too few rows to sample. */
const SMALLEST_VOCABULARY = 16_384;
/** The kernels' second word points to the running batch's request, which has these 32-bit fields. */
const REQUEST_POINTER = KERNELS_ADDRESS + 8;
const FIELDS = { rows: 0, wantedSize: 4, address: 8, isSketched: 12, isUsed: 16, ceilingRow: 20 } as const;
const REQUEST_BYTES = 24;

interface Memory {
  allocate(size: number): number;
  int(address: number): number;
  setInt(address: number, value: number): void;
}

/**
 * The first batch that asks gets all its logits, and the kernels say how much memory a sketch of the output layer takes.
 * The second draws the sketch. So a model that never writes free text has none.
 */
export class Shortlist {
  readonly #memory: Memory;
  readonly #request: number;
  #mayAllocate: boolean;

  constructor(memory: Memory, vocabularySize: number) {
    this.#memory = memory;
    this.#mayAllocate = vocabularySize >= SMALLEST_VOCABULARY;
    this.#request = memory.allocate(REQUEST_BYTES);
    memory.setInt(this.#request + FIELDS.rows, vocabularySize);
  }

  /** If the last batch made a shortlist, takes the ceiling out of its logits. Every logit above that is exact. */
  takeCeiling(logits: Float32Array): number | undefined {
    if (!this.#memory.int(this.#request + FIELDS.isUsed)) return undefined;
    const row = this.#memory.int(this.#request + FIELDS.ceilingRow);
    const ceiling = logits[row];
    logits[row] = -Infinity;
    return ceiling;
  }

  /** Runs a batch, with a shortlist if one is wanted and the kernels can make it. */
  async during<T>(isWanted: boolean, decode: () => Promise<T>): Promise<T> {
    const memory = this.#memory;
    memory.setInt(this.#request + FIELDS.isUsed, 0);
    if (!isWanted) return decode();
    this.#allocate();
    memory.setInt(REQUEST_POINTER, this.#request);
    try {
      return await decode();
    } finally {
      memory.setInt(REQUEST_POINTER, 0);
    }
  }

  #allocate(): void {
    const size = this.#memory.int(this.#request + FIELDS.wantedSize);
    if (size === 0 || !this.#mayAllocate) return;
    this.#mayAllocate = false;
    try {
      this.#memory.setInt(this.#request + FIELDS.address, this.#memory.allocate(size));
    } catch {
      // A model that fills the memory goes without.
    }
  }
}
