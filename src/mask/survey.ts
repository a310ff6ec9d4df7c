import { decode, isPartial } from './characters.js';
import { FLAGS, RAW, SHORTEST, TAKES_WORDS, UNBOUNDED } from './layout.js';
import { NO_STATE, step } from './text-step.js';
import {
  CHILDREN_END,
  FIRST_CHILD,
  NO_WORD_TAIL,
  NODE_SIZE,
  TOKENS_END,
  type Trie,
  WORD_LENGTH_SHIFT,
  WORD_TAIL,
} from './trie.js';

/**
 * Sorts the trie below a node by what it does to a text of any length, whatever surrounds that text. What is learnt
 * holds for every automaton with the same language, so it can be kept.
 */
export abstract class Survey {
  /** The bytes up to `node` are all part of the text. `length` counts a partial character too. */
  protected abstract inside(node: number, length: number): void;
  /** After at least one character, the text ends (or, if raw, may end) at `node`, `depth` bytes down. */
  protected abstract exit(node: number, length: number, depth: number): void;

  /** Most of the trie is the ends of words. These tokens, a range of the trie's, add only letters and digits to `length`. */
  protected abstract insideWords(start: number, end: number, length: number, depth: number, longest: number): void;

  protected readonly trie: Trie;
  protected states: Int32Array = new Int32Array(0);
  protected quoting = RAW;
  /** Set if a letter or a digit may start what follows the text, so that words must be walked too. */
  protected mayExitInWords = false;

  constructor(trie: Trie) {
    this.trie = trie;
  }

  protected walk(node: number, state: number, partial: number, length: number, depth: number): void {
    const { states, quoting } = this;
    const { labels, nodes } = this.trie;
    const tail = nodes[node * NODE_SIZE + WORD_TAIL];
    if (tail !== NO_WORD_TAIL && partial === 0 && (states[state + FLAGS] & TAKES_WORDS) !== 0 && !this.mayExitInWords) {
      const start = nodes[node * NODE_SIZE + TOKENS_END];
      this.insideWords(
        start,
        start + (tail & ((1 << WORD_LENGTH_SHIFT) - 1)),
        length,
        depth,
        tail >>> WORD_LENGTH_SHIFT,
      );
      return;
    }
    const mayEnd = partial === 0 && depth > 0 && states[state + SHORTEST] === 0;
    if (mayEnd && quoting === RAW) this.exit(node, length, depth);
    const closingQuote = partial === 0 && quoting !== RAW ? quoting & 0xff : -1;
    const end = nodes[node * NODE_SIZE + CHILDREN_END];
    for (let child = nodes[node * NODE_SIZE + FIRST_CHILD]; child < end; child++) {
      if (labels[child] === closingQuote) {
        if (mayEnd) this.exit(child, length, depth + 1);
        continue;
      }
      const decoded = decode(partial, labels[child], quoting);
      const target = step(states, state, decoded, 0, UNBOUNDED);
      if (target === NO_STATE) continue;
      this.inside(child, length + 1);
      if (isPartial(decoded)) this.walk(child, target, decoded, length, depth + 1);
      else this.walk(child, target, 0, length + 1, depth + 1);
    }
  }
}
