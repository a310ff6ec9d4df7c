import type { Backend, DecodeOptions, Item } from '../backend.js';
import { countPositions } from '../items.js';

/** The lasting ones. A recurrent state takes from a few kilobytes to tens of megabytes. */
const MAX_CHECKPOINTS = 4;

/** A copy of a recurrent state as it was after `length` items. */
interface Checkpoint {
  readonly length: number;
  readonly state: Uint8Array;
  /** The next checkpoint takes its place. */
  readonly isPassing: boolean;
}

/** What a model has read, whether it still holds it or not. */
export interface Reading {
  readonly items: readonly Item[];
  /** In order of length. Only a recurrent model has any. */
  readonly checkpoints: readonly Checkpoint[];
}

/**
 * The items that the model holds now. It hides how a model goes back: most drop their last tokens, and a recurrent one
 * returns to a checkpoint. To try tokens out, take a passing checkpoint, append them, and rewind.
 */
export class Sequence implements Reading {
  readonly backend: Backend;
  #items: Item[] = [];
  #checkpoints: readonly Checkpoint[] = [];
  #position = 0;

  constructor(backend: Backend) {
    this.backend = backend;
  }

  get items(): readonly Item[] {
    return this.#items;
  }

  get checkpoints(): readonly Checkpoint[] {
    return this.#checkpoints;
  }

  get length(): number {
    return this.#items.length;
  }

  /** The length that rewinding a reading to `length` would leave. */
  reachable({ items, checkpoints }: Reading, length: number): number {
    if (!this.backend.isRecurrent || length >= items.length) return Math.min(length, items.length);
    return checkpoints.findLast((checkpoint) => checkpoint.length <= length)?.length ?? 0;
  }

  /** How many of these items, from `start`, go in one batch. A tile goes alone. */
  batchLength(items: readonly Item[], start: number): number {
    const most = Math.min(this.backend.batchSize, items.length - start);
    let length = 0;
    while (length < most && typeof items[start + length] === 'number') length++;
    return Math.max(length, 1);
  }

  /** Reads one batch. Gives false if it was stopped, which may also cost a recurrent model earlier items. */
  async append(batch: readonly Item[], options: DecodeOptions): Promise<boolean> {
    const [first] = batch;
    let isRead = false;
    try {
      isRead = await (typeof first === 'number'
        ? this.backend.decode(batch as readonly number[], this.#position, options)
        : this.backend.decodeTile(first, this.#position, options.shouldStop));
    } finally {
      if (!isRead) await this.#goBack(this.backend.isRecurrent ? (this.#checkpoints.at(-1)?.length ?? 0) : this.length);
    }
    if (!isRead) return false;
    this.#items.push(...batch);
    this.#position += countPositions(batch);
    return true;
  }

  /** Makes the present length one that a recurrent model can rewind to. Other models need no checkpoints. */
  async checkpoint(kind: 'lasting' | 'passing'): Promise<void> {
    if (!this.backend.isRecurrent || this.length === 0) return;
    const last = this.#checkpoints.at(-1);
    const isTaken = last?.length === this.length;
    if (isTaken && !last.isPassing) return;
    const state = isTaken ? last.state : await this.backend.saveRecurrentState();
    const lasting = this.#checkpoints.filter(({ isPassing }) => !isPassing);
    const kept = kind === 'lasting' && lasting.length >= MAX_CHECKPOINTS ? withoutLeastUseful(lasting) : lasting;
    this.#checkpoints = [...kept, { length: this.length, state, isPassing: kind === 'passing' }];
  }

  /** Goes back to `length` items, or to fewer if it must. */
  async rewind(length: number): Promise<void> {
    if (length < this.length) await this.#goBack(this.reachable(this, length));
  }

  /** Takes up a saved reading. If the model refuses the state, the sequence is empty. */
  async restore({ items, checkpoints }: Reading, state: Uint8Array): Promise<void> {
    if (await this.backend.restoreState(state)) this.#become(items.slice(), checkpoints);
    else this.#clear();
  }

  async #goBack(length: number): Promise<void> {
    const { backend } = this;
    const checkpoints = this.#checkpoints.filter((checkpoint) => checkpoint.length <= length);
    this.#become(this.#items.slice(0, length), checkpoints);
    const state = checkpoints.at(-1)?.state;
    const isBack = length > 0 && (!state || (await backend.restoreRecurrentState(state)));
    if (!isBack || !backend.truncate(this.#position)) this.#clear();
  }

  #clear(): void {
    this.backend.clear();
    this.#become([], []);
  }

  #become(items: Item[], checkpoints: readonly Checkpoint[]): void {
    this.#items = items;
    this.#checkpoints = checkpoints;
    this.#position = countPositions(items);
  }
}

/** Drops the checkpoint that saves the fewest items over the one before it. */
function withoutLeastUseful(checkpoints: readonly Checkpoint[]): Checkpoint[] {
  const gains = checkpoints.map(({ length }, index) => length - (checkpoints[index - 1]?.length ?? 0));
  return checkpoints.toSpliced(gains.indexOf(Math.min(...gains)), 1);
}
