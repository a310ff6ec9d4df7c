import { LIMITS } from '../limits.js';
import { isAlphanumeric } from './characters.js';
import { RAW, type TextTable, UNBOUNDED } from './layout.js';
import { Survey } from './survey.js';
import { childOf, FIRST_TOKEN, NO_NODE, NODE_SIZE, ROOT, setBits, TOKENS_END } from './trie.js';
import type { Vocabulary } from './vocabulary.js';

/** What the whole vocabulary does in one state of one language. */
interface PooledMask {
  language: number;
  state: number;
  lastUse: number;
  /** The tokens that stay inside the text. */
  readonly inside: Uint32Array;
  /** The trie nodes at which the text ends, and what follows it takes over. */
  readonly exits: Int32Array;
  exitCount: number;
  /** The entry holds only while the text may grow by this many characters. */
  reach: number;
}

const MAX_EXITS = 4096;
const MAX_NAMES = 256;
const pools = new WeakMap<Vocabulary, MaskPool>();

/** A fixed number of masks for patterns, formats and free text, shared by the matchers of one vocabulary. */
export class MaskPool extends Survey {
  private readonly entries: PooledMask[] = [];
  private readonly languages = new Map<string, number>();
  private languageCount = 0;
  private clock = 0;
  private filling: PooledMask;
  private followers: Uint8Array = new Uint8Array(0);

  static of(vocabulary: Vocabulary): MaskPool {
    const pool = pools.get(vocabulary) ?? new MaskPool(vocabulary);
    pools.set(vocabulary, pool);
    return pool;
  }

  private constructor({ trie, size }: Vocabulary) {
    super(trie);
    const words = Math.ceil(size / 32);
    const exitCapacity = Math.min(MAX_EXITS, trie.labels.length);
    const entryBytes = 4 * (words + exitCapacity);
    const memory = new ArrayBuffer(LIMITS.pooledMasks * entryBytes);
    for (let offset = 0; offset < memory.byteLength; offset += entryBytes) {
      const inside = new Uint32Array(memory, offset, words);
      const exits = new Int32Array(memory, offset + 4 * words, exitCapacity);
      this.entries.push({ language: -1, state: 0, lastUse: 0, inside, exits, exitCount: 0, reach: 0 });
    }
    this.filling = this.entries[0];
  }

  /** A number for the language that `key` names. No other language ever gets it. */
  identify(key: string): number {
    if (this.languages.size >= MAX_NAMES) this.languages.clear();
    const language = this.languages.get(key) ?? this.languageCount++;
    this.languages.set(key, language);
    return language;
  }

  /** The entry for a state, which replaces the least recently used one if it is new. */
  get(language: number, table: TextTable, quoting: number, state: number): PooledMask {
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
    oldest.inside.fill(0);
    oldest.exitCount = oldest.reach = 0;
    this.filling = oldest;
    this.states = table.states;
    this.followers = table.followers;
    this.mayExitInWords = table.followers.some(isAlphanumeric);
    this.quoting = quoting;
    this.walk(ROOT, state, 0, 0, 0);
    oldest.reach = oldest.exitCount > oldest.exits.length ? UNBOUNDED : oldest.reach + table.farthest;
    return oldest;
  }

  protected inside(node: number, length: number): void {
    const { nodes, tokens } = this.trie;
    const entry = this.filling;
    setBits(entry.inside, tokens, nodes[node * NODE_SIZE + FIRST_TOKEN], nodes[node * NODE_SIZE + TOKENS_END]);
    if (length > entry.reach) entry.reach = length;
  }

  protected insideWords(start: number, end: number, length: number, _depth: number, longest: number): void {
    setBits(this.filling.inside, this.trie.tokens, start, end);
    this.filling.reach = Math.max(this.filling.reach, length + longest);
  }

  protected exit(node: number): void {
    const entry = this.filling;
    if (this.quoting === RAW && !this.leadsToFollower(node)) return;
    if (entry.exitCount < entry.exits.length) entry.exits[entry.exitCount] = node;
    entry.exitCount++;
  }

  private leadsToFollower(node: number): boolean {
    for (let index = 0; index < this.followers.length; index++) {
      if (childOf(this.trie, node, this.followers[index]) !== NO_NODE) return true;
    }
    return false;
  }
}
