import { decode, isAlphanumeric, isPartial } from '../characters.js';
import { FLAGS, RAW, SHORTEST, TAKES_WORDS, type TextTable, UNBOUNDED } from '../layout.js';
import { NO_STATE, step } from '../text-step.js';
import {
  CHILDREN_END,
  childOf,
  FIRST_CHILD,
  FIRST_TOKEN,
  NO_NODE,
  NODE_SIZE,
  ROOT,
  setBits,
  TOKENS_END,
  type Trie,
} from '../vocabulary/trie.js';
import { findWordTails, NO_WORD_TAIL, WORD_COUNT, WORD_LENGTH_SHIFT } from './word-tails.js';

/** What the whole vocabulary does in one state of a language, whatever surrounds the text. */
export interface StateMask {
  /** The tokens that stay inside the text. */
  readonly inside: Uint32Array;
  /** The trie nodes at which the text ends after at least one character, and what follows it takes over. */
  readonly exits: Int32Array;
  /** It may be greater than `exits` can hold, and `reach` then keeps the mask from being used. */
  exitCount: number;
  /** The mask holds only while the text's maximum length is more than this many characters away. */
  reach: number;
}

/** Works out a state's mask, by walking the whole vocabulary from that state. */
export class StateMaskBuilder {
  private readonly trie: Trie;
  private readonly wordTails: Int32Array;
  /** Most of the trie is the ends of words. They are taken in bulk if no letter or digit can end the text. */
  private skipsWords = false;
  private quoting = RAW;

  constructor(trie: Trie) {
    this.trie = trie;
    this.wordTails = findWordTails(trie);
  }

  build(found: StateMask, table: TextTable, quoting: number, state: number): void {
    found.inside.fill(0);
    found.exitCount = found.reach = 0;
    this.skipsWords = !table.followers.some(isAlphanumeric);
    this.quoting = quoting;
    this.walk(found, table, ROOT, state, 0, 0);
    found.reach = found.exitCount > found.exits.length ? UNBOUNDED : found.reach + table.farthest;
  }

  private walk(found: StateMask, table: TextTable, node: number, state: number, partial: number, length: number): void {
    const { trie, quoting } = this;
    const { labels, nodes, tokens } = trie;
    const { states } = table;
    const record = node * NODE_SIZE;
    const tail = this.wordTails[node];
    const isWords =
      this.skipsWords && partial === 0 && tail !== NO_WORD_TAIL && (states[state + FLAGS] & TAKES_WORDS) !== 0;
    const below = isWords ? tail & WORD_COUNT : 0;
    setBits(found.inside, tokens, nodes[record + FIRST_TOKEN], nodes[record + TOKENS_END] + below);
    found.reach = Math.max(found.reach, length + (isWords ? tail >>> WORD_LENGTH_SHIFT : 0));
    if (isWords) return;

    const mayEnd = partial === 0 && node !== ROOT && states[state + SHORTEST] === 0;
    if (mayEnd && quoting === RAW && hasChildAmong(trie, node, table.followers)) addExit(found, node);
    const closingQuote = partial === 0 && quoting !== RAW ? quoting & 0xff : -1;
    const longer = partial === 0 ? length + 1 : length;
    for (let child = nodes[record + FIRST_CHILD]; child < nodes[record + CHILDREN_END]; child++) {
      if (labels[child] === closingQuote) {
        if (mayEnd) addExit(found, child);
        continue;
      }
      const decoded = decode(partial, labels[child], quoting);
      const target = step(states, state, decoded, 0, UNBOUNDED);
      if (target !== NO_STATE) this.walk(found, table, child, target, isPartial(decoded) ? decoded : 0, longer);
    }
  }
}

function addExit(found: StateMask, node: number): void {
  if (found.exitCount < found.exits.length) found.exits[found.exitCount] = node;
  found.exitCount++;
}

function hasChildAmong(trie: Trie, node: number, bytes: Uint8Array): boolean {
  for (let index = 0; index < bytes.length; index++) if (childOf(trie, node, bytes[index]) !== NO_NODE) return true;
  return false;
}
