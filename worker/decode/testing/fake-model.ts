import type { Backend, Item } from '../backend.js';

const VOCABULARY_SIZE = 16;
export const BYTES_PER_ITEM = 100;

const encode = (value, padding = 0) => new TextEncoder().encode(JSON.stringify(value).padEnd(padding));
const decode = (bytes) => JSON.parse(new TextDecoder().decode(bytes));
const fold = (hash: number, value: number) => Math.imul(hash ^ value, 0x01000193) >>> 1;

/**
 * A model whose logits are a hash of all that it holds, so any stale, lost or misplaced item shows. It keeps llama.cpp's
 * rules: positions follow on, a recurrent state cannot drop items, and a batch that is stopped leaves a mess.
 */
export class FakeModel implements Backend {
  readonly batchSize: number;
  readonly isRecurrent: boolean;
  readonly isInterruptible = true;
  /** How many items it has read, and in how many passes. */
  itemsRead = 0;
  passes = 0;
  refusesStates = false;
  /** Makes a row of logits from the hash, and from the items that it sums up. */
  logitsFor = (hash: number, _values: number[]) =>
    Float32Array.from({ length: VOCABULARY_SIZE }, (_, token) => fold(hash, token) % 997);
  #cells: { value: number; position: number; end: number }[] = [];
  #summary = { hash: 0, end: 0 };
  #outputs: [number, number[]][] = [];

  constructor({ batchSize = 8, isRecurrent = false } = {}) {
    this.batchSize = batchSize;
    this.isRecurrent = isRecurrent;
  }

  get values(): number[] {
    return this.#cells.map(({ value }) => value);
  }

  decode(tokens, position, { outputs, shouldStop }) {
    if (tokens.length > this.batchSize) throw new Error('The batch is too long.');
    return this.#read(tokens, position, outputs, shouldStop);
  }

  decodeTile(tile, position, shouldStop) {
    return this.#read([tile], position, 0, shouldStop);
  }

  logits(output) {
    if (output >= this.#outputs.length) throw new Error('There is no such output.');
    return this.logitsFor(...this.#outputs[output]);
  }

  truncate(position) {
    if (this.isRecurrent && position < this.#summary.end) return false;
    this.#cells = this.#cells.filter((cell) => cell.position < position);
    return true;
  }

  clear() {
    this.#cells = [];
    this.#summary = { hash: 0, end: 0 };
  }

  stateSize() {
    return (this.#cells.length + 1) * BYTES_PER_ITEM;
  }

  async saveState() {
    return encode([this.#cells, this.#summary], this.stateSize());
  }

  async restoreState(state) {
    [this.#cells, this.#summary] = decode(state);
    return !this.refusesStates;
  }

  async saveRecurrentState() {
    return encode(this.#summary);
  }

  async restoreRecurrentState(state) {
    this.#summary = decode(state);
    return true;
  }

  async #read(items: Item[], start: number, outputs: number, shouldStop) {
    if (start !== (this.#cells.at(-1)?.end ?? 0)) throw new Error('The positions do not follow on.');
    const states = items.map((item) => {
      const position = this.#cells.at(-1)?.end ?? 0;
      const value = typeof item === 'number' ? item : -1 - Number(item.image);
      const end = position + (typeof item === 'number' ? 1 : item.positions);
      this.#cells.push({ value, position, end });
      if (this.isRecurrent) this.#summary = { hash: fold(this.#summary.hash, value), end };
      return [this.values.reduce(fold, this.#summary.hash), this.values];
    });
    this.#outputs = [];
    if (await shouldStop?.()) {
      if (this.isRecurrent) this.#summary.hash = -1;
      return false;
    }
    this.#outputs = states.slice(states.length - outputs);
    this.itemsRead += items.length;
    this.passes++;
    return true;
  }
}
