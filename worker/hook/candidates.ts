/**
 * llama.cpp's `llama_token_data_array` starts with a pointer to its entries and their count, each as wide as a pointer.
 * An entry is three 32-bit words: the token, its logit and its probability.
 */
const ENTRY_WORDS = 3;
const LOGIT = 1;
const MINUS_INFINITY_BITS = 0xff800000 | 0;

export interface TokenFilter {
  allows(token: number): boolean;
  /** A bit for each allowed token. It is valid until the next call. */
  mask(): Uint32Array;
}

/** Bans the candidates that a filter does not allow. It allocates only after the memory has grown. */
export class Candidates {
  readonly #buffer: () => ArrayBufferLike;
  readonly #pointerWords: number;
  #words: Int32Array<ArrayBufferLike> = new Int32Array();
  /** Pointers and masks are read in halves, since a whole word may be too large to be a small integer. */
  #halves: Uint16Array<ArrayBufferLike> = new Uint16Array();
  #maskHalves: Uint16Array<ArrayBufferLike> = new Uint16Array();
  #mask: Uint32Array | undefined;
  #viewed: ArrayBufferLike | undefined;

  constructor(buffer: () => ArrayBufferLike, pointerSize: number) {
    this.#buffer = buffer;
    this.#pointerWords = pointerSize / 4;
  }

  /**
   * llama.cpp samples first and shows that one token. Only if it is banned does it show them all.
   * Returns whether it banned such a lone pick.
   */
  filter(arrayWord: number, filter: TokenFilter): boolean {
    this.#followMemory();
    const words = this.#words;
    const first = (this.#halves[2 * arrayWord + 1] << 14) | (this.#halves[2 * arrayWord] >> 2);
    const count = words[arrayWord + this.#pointerWords];
    if (count === 1) {
      if (filter.allows(words[first])) return false;
      words[first + LOGIT] = MINUS_INFINITY_BITS;
      return true;
    }
    const mask = this.#halvesOf(filter.mask());
    const end = first + count * ENTRY_WORDS;
    for (let entry = first; entry < end; entry += ENTRY_WORDS) {
      const token = words[entry];
      if ((mask[token >> 4] & (1 << (token & 15))) === 0) words[entry + LOGIT] = MINUS_INFINITY_BITS;
    }
    return false;
  }

  #followMemory(): void {
    const buffer = this.#buffer();
    if (buffer === this.#viewed) return;
    this.#viewed = buffer;
    this.#words = new Int32Array(buffer);
    this.#halves = new Uint16Array(buffer);
  }

  #halvesOf(mask: Uint32Array): Uint16Array {
    if (mask !== this.#mask) {
      this.#mask = mask;
      this.#maskHalves = new Uint16Array(mask.buffer, mask.byteOffset, mask.length * 2);
    }
    return this.#maskHalves;
  }
}
