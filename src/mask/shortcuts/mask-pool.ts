import { LIMITS } from '../../limits.js';
import { type TextTable, UNBOUNDED } from '../layout.js';
import type { Vocabulary } from '../vocabulary/vocabulary.js';
import { type StateMask, StateMaskBuilder } from './state-masks.js';

interface PooledMask extends StateMask {
  language: number;
  state: number;
  lastUse: number;
}

const MAX_EXITS = 4096;
const MAX_NAMES = 256;
const pools = new WeakMap<Vocabulary, MaskPool>();

/**
 * Keeps the masks of the states that were used last in patterns, formats and free text. Each takes a walk over much of
 * the vocabulary to make, and a text stays in the same few states for many tokens. The pool has a fixed size, is
 * allocated once, and is shared by all matchers of one vocabulary.
 */
export class MaskPool {
  private readonly entries: PooledMask[] = [];
  private readonly languages = new Map<string, number>();
  private languageCount = 0;
  private clock = 0;
  private readonly builder: StateMaskBuilder;

  static of(vocabulary: Vocabulary): MaskPool {
    const pool = pools.get(vocabulary) ?? new MaskPool(vocabulary);
    pools.set(vocabulary, pool);
    return pool;
  }

  private constructor({ trie, size }: Vocabulary) {
    this.builder = new StateMaskBuilder(trie);
    const words = Math.ceil(size / 32);
    const exitCapacity = Math.min(MAX_EXITS, trie.labels.length);
    const entryBytes = 4 * (words + exitCapacity);
    const memory = new ArrayBuffer(LIMITS.pooledMasks * entryBytes);
    for (let offset = 0; offset < memory.byteLength; offset += entryBytes) {
      const inside = new Uint32Array(memory, offset, words);
      const exits = new Int32Array(memory, offset + 4 * words, exitCapacity);
      this.entries.push({ language: -1, state: 0, lastUse: 0, inside, exits, exitCount: 0, reach: 0 });
    }
  }

  /** A number for the language that `key` names. No other language ever gets it. */
  identify(key: string): number {
    if (this.languages.size >= MAX_NAMES) this.languages.clear();
    const language = this.languages.get(key) ?? this.languageCount++;
    this.languages.set(key, language);
    return language;
  }

  /** The entry for a state, which replaces the least recently used one if it is new. */
  get(language: number, table: TextTable, quoting: number, state: number): StateMask {
    this.clock = (this.clock + 1) & UNBOUNDED;
    let oldest = this.entries[0];
    for (let index = 0; index < this.entries.length; index++) {
      const entry = this.entries[index];
      if (entry.language === language && entry.state === state) {
        entry.lastUse = this.clock;
        return entry;
      }
      if (entry.lastUse < oldest.lastUse) oldest = entry;
    }
    oldest.language = language;
    oldest.state = state;
    oldest.lastUse = this.clock;
    this.builder.build(oldest, table, quoting, state);
    return oldest;
  }
}
