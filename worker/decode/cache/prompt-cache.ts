/**
 * The model holds one conversation at a time, since attention pays for every cell that the cache holds, whoever it
 * belongs to. When a prompt parts from that conversation, its state is copied out and parked. Each prompt then starts
 * from whichever has the most of it: the live conversation, a parked one, or one that is stored on disk.
 */
import type { Item, ShouldStop } from '../backend.js';
import { countTokens, sharedLength } from '../items.js';
import type { Reading, Sequence } from './sequence.js';

const MAX_PARKED = 32;
/** Reading a token takes longer than restoring this many. */
const RESTORED_PER_READ = 128;
/** After its last message, a prompt opens the reply in no more tokens than this. */
const REPLY_OPENING = 32;

/** A reading whose state is kept elsewhere, and is fetched only if it is the best start. */
export interface StoredReading extends Reading {
  /** Gives undefined if the state is damaged or gone. */
  load(): Promise<Uint8Array | undefined>;
}

interface Conversation extends Reading {
  /** A prompt that shares this many items goes on with the conversation, so the rest need not be kept. */
  readonly settled: number;
}

interface Parked extends Conversation {
  readonly state: Uint8Array;
}

interface CacheOptions {
  /** The most bytes that parked conversations take together. */
  readonly maxBytes: number;
  /** The tokens that end a message. */
  readonly endTokens: readonly number[];
}

interface ReadOptions {
  /** Tokens that follow the prompt in its last batch. With them, even if there are none, logits come of the last. */
  readonly replyStart?: readonly number[];
  readonly stored?: readonly StoredReading[];
  readonly shouldStop: ShouldStop;
  /** Asked between batches. Unlike `shouldStop`, it wastes no work. */
  readonly shouldPause?: () => boolean;
  /** Gets the count of the prompt's tokens that the model has: first the cached ones, and again after each batch. */
  onProgress(tokens: number): void;
}

export class PromptCache {
  readonly #sequence: Sequence;
  readonly #options: CacheOptions;
  /** The least recently used comes first. */
  #parked: Parked[] = [];
  #settled = 0;

  constructor(sequence: Sequence, options: CacheOptions) {
    this.#sequence = sequence;
    this.#options = options;
  }

  get parkedBytes(): number {
    return this.#parked.reduce((sum, { state, checkpoints }) => sum + state.length + bytesOf(checkpoints), 0);
  }

  /** Whether a longer prompt would find all of these items in memory. */
  has(items: readonly Item[]): boolean {
    return [this.#sequence, ...this.#parked].some((reading) => this.#reusable(reading, items) === items.length);
  }

  /** Makes the model hold the prompt, reading only what it must. Gives false if it was stopped or paused first. */
  async read(prompt: readonly Item[], options: ReadOptions): Promise<boolean> {
    const { replyStart, stored = [], shouldStop, shouldPause, onProgress } = options;
    const sequence = this.#sequence;
    const items = [...prompt, ...(replyStart ?? [])];
    const settled = replyStart ? this.#settledLength(prompt) : prompt.length;
    const partings = sequence.backend.isRecurrent ? [settled, ...this.#likelyPartings(prompt)] : [];
    // Logits are not kept, so the last token is read again if they are wanted.
    await this.#startFrom(replyStart ? prompt.slice(0, -1) : prompt, stored);
    this.#settled = settled;

    for (;;) {
      const start = sequence.length;
      onProgress(countTokens(prompt.slice(0, start)));
      if (partings.includes(start)) await sequence.checkpoint('lasting');
      if (start === items.length) return true;
      if ((await shouldStop()) || shouldPause?.()) return false;
      if (sequence.backend.isInterruptible) await sequence.checkpoint('passing');
      const end = Math.min(start + sequence.batchLength(items, start), ...partings.filter((length) => length > start));
      const outputs = replyStart && end === items.length ? 1 : 0;
      if (!(await sequence.append(items.slice(start, end), { outputs, shouldStop }))) return false;
    }
  }

  /** Leaves the model with the longest start of `prefix` that can be had without reading. */
  async #startFrom(prefix: readonly Item[], stored: readonly StoredReading[]): Promise<void> {
    const sequence = this.#sequence;
    const source = await this.#bestSource(prefix, stored);
    if (source && 'settled' in source) {
      // It is live from here on. It stays parked as well, as the latest used, unless the prompt goes on with it.
      this.#parked = this.#parked.filter((parked) => parked !== source);
      if (!goesOn(source, prefix)) this.#parked.push(source);
    }
    if (!goesOn(this.#live, prefix)) await this.#park();
    if (source) {
      await sequence.restore(source, source.state);
      if (!('settled' in source)) await sequence.checkpoint('lasting');
    }
    await sequence.rewind(sharedLength(sequence.items, prefix));
  }

  /** Gives undefined if the live conversation is the best. */
  async #bestSource(
    prefix: readonly Item[],
    stored: readonly StoredReading[],
  ): Promise<Parked | (Reading & { state: Uint8Array }) | undefined> {
    const live = this.#reusable(this.#sequence, prefix);
    const candidates = [...this.#parked.toReversed(), ...stored]
      .map((reading) => {
        const gain = this.#reusable(reading, prefix) - live - reading.items.length / RESTORED_PER_READ;
        return { reading, gain };
      })
      .filter(({ gain }) => gain > 0)
      .sort((a, b) => b.gain - a.gain);
    for (const { reading } of candidates) {
      if ('state' in reading) return reading;
      const state = await reading.load();
      if (state) return { items: reading.items, checkpoints: reading.checkpoints, state };
    }
    return undefined;
  }

  async #park(): Promise<void> {
    const { backend } = this.#sequence;
    const live = this.#live;
    const size = backend.stateSize() + bytesOf(live.checkpoints);
    if (size > this.#options.maxBytes || this.#parked.some((parked) => this.#covers(parked, live))) return;
    this.#parked = this.#parked.filter((parked) => !this.#covers(live, parked));
    while (this.#parked.length >= MAX_PARKED || this.parkedBytes + size > this.#options.maxBytes) this.#parked.shift();
    const state = await backend.saveState();
    if (state) this.#parked.push({ ...live, items: live.items.slice(), state });
  }

  get #live(): Conversation {
    const { items, checkpoints } = this.#sequence;
    return { items, checkpoints, settled: Math.min(this.#settled, items.length) };
  }

  #reusable(reading: Reading, items: readonly Item[]): number {
    return this.#sequence.reachable(reading, sharedLength(reading.items, items));
  }

  #covers(reading: Reading, { items }: Reading): boolean {
    return this.#reusable(reading, items) === items.length;
  }

  /** The next prompt has this one's messages, but a template may open a past reply otherwise than a new one. */
  #settledLength(prompt: readonly Item[]): number {
    const afterMessages = prompt.findLastIndex((item) => this.#endsMessage(item)) + 1;
    const isNearEnd = afterMessages > 0 && prompt.length - afterMessages <= REPLY_OPENING;
    return Math.min(isNearEnd ? afterMessages : Infinity, prompt.length - 1);
  }

  /** After the system message, after the last whole message, and where this prompt parts from other conversations. */
  #likelyPartings(prompt: readonly Item[]): number[] {
    const endsMessage = (item: Item): boolean => this.#endsMessage(item);
    const others = [this.#live, ...this.#parked].filter((conversation) => !goesOn(conversation, prompt));
    const shared = Math.max(0, ...others.map(({ items }) => sharedLength(items, prompt)));
    const lengths = [prompt.findIndex(endsMessage) + 1, prompt.findLastIndex(endsMessage) + 1, shared];
    return lengths.filter((length) => length < prompt.length);
  }

  #endsMessage(item: Item): boolean {
    return typeof item === 'number' && this.#options.endTokens.includes(item);
  }
}

function goesOn({ items, settled }: Conversation, prompt: readonly Item[]): boolean {
  return sharedLength(items, prompt) >= settled;
}

function bytesOf(checkpoints: Reading['checkpoints']): number {
  return checkpoints.reduce((sum, { state }) => sum + state.length, 0);
}
