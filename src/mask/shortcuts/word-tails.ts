/**
 * Most of a vocabulary's trie is the ends of words. A node has a "word tail" if only ASCII letters and digits lie below
 * it, so a text that takes any word takes all of those tokens without a walk. A word tail is one number: the length of
 * the longest path below the node in its high bits, and the number of tokens below it in its low bits.
 */
import { isAlphanumeric } from '../characters.js';
import { CHILDREN_END, FIRST_CHILD, FIRST_TOKEN, NODE_SIZE, TOKENS_END, type Trie } from '../vocabulary/trie.js';

export const WORD_LENGTH_SHIFT = 20;
export const WORD_COUNT: number = (1 << WORD_LENGTH_SHIFT) - 1;
export const NO_WORD_TAIL = -1;

/** Finds each node's word tail. A node's comes from its children's, which lie after it, so the loop runs backwards. */
export function findWordTails(trie: Trie): Int32Array {
  const tails = new Int32Array(trie.labels.length);
  for (let node = tails.length - 2; node >= 0; node--) tails[node] = wordTail(trie, tails, node);
  return tails;
}

function wordTail({ labels, nodes }: Trie, tails: Int32Array, node: number): number {
  let length = 0;
  let below = 0;
  const end = nodes[node * NODE_SIZE + CHILDREN_END];
  for (let child = nodes[node * NODE_SIZE + FIRST_CHILD]; child < end; child++) {
    const tail = tails[child];
    below += (tail & WORD_COUNT) + nodes[child * NODE_SIZE + TOKENS_END] - nodes[child * NODE_SIZE + FIRST_TOKEN];
    if (tail === NO_WORD_TAIL || below > WORD_COUNT || !isAlphanumeric(labels[child])) return NO_WORD_TAIL;
    length = Math.max(length, (tail >>> WORD_LENGTH_SHIFT) + 1);
  }
  return (length << WORD_LENGTH_SHIFT) | below;
}
