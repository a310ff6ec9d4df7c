/** Tries of a single token and of single bytes, which let the walker answer smaller questions than a whole mask. */
import {
  CHILDREN_END,
  FIRST_CHILD,
  FIRST_TOKEN,
  NODE_SIZE,
  ROOT,
  SPACED,
  SPECIAL_ROOT,
  TOKENS_END,
  type Trie,
} from './trie.js';

const FIRST_FREE = SPECIAL_ROOT + SPACED;

function emptyTrie(nodeCount: number, tokenCount: number): Trie {
  const labels = new Uint8Array(FIRST_FREE + nodeCount);
  return {
    labels,
    nodes: new Int32Array(labels.length * NODE_SIZE),
    tokens: new Int32Array(tokenCount),
    ranks: new Uint8Array(0),
  };
}

/** A trie that holds one token at a time, so that the walk which fills a mask can also test or accept a token. */
export const pathTrie = (longestToken: number): Trie => emptyTrie(SPACED * longestToken, 1);

/** Lays the bytes from `start` up to `end` under a path trie's `root`. With no bytes, the trie is empty. */
export function layPath({ labels, nodes }: Trie, root: number, bytes: Uint8Array, start: number, end: number): void {
  nodes[ROOT * NODE_SIZE + CHILDREN_END] = nodes[ROOT * NODE_SIZE + FIRST_CHILD];
  nodes[SPECIAL_ROOT * NODE_SIZE + CHILDREN_END] = nodes[SPECIAL_ROOT * NODE_SIZE + FIRST_CHILD];
  for (let at = start, parent = root, node = FIRST_FREE; at < end; at++, parent = node, node += SPACED) {
    nodes[parent * NODE_SIZE + FIRST_CHILD] = node;
    nodes[parent * NODE_SIZE + CHILDREN_END] = node + 1;
    labels[node] = bytes[at];
    nodes[node * NODE_SIZE + CHILDREN_END] = nodes[node * NODE_SIZE + FIRST_CHILD];
    nodes[node * NODE_SIZE + TOKENS_END] = at + 1 === end ? 1 : 0;
  }
}

/** A trie in which each byte is a token, whose id is that byte. */
export function byteTrie(): Trie {
  const trie = emptyTrie(256 + 1, 256);
  const { labels, nodes, tokens } = trie;
  nodes[ROOT * NODE_SIZE + FIRST_CHILD] = FIRST_FREE;
  nodes[ROOT * NODE_SIZE + CHILDREN_END] = FIRST_FREE + 256;
  for (let byte = 0, node = FIRST_FREE; byte < 256; byte++, node++) {
    labels[node] = tokens[byte] = nodes[node * NODE_SIZE + FIRST_TOKEN] = byte;
    nodes[node * NODE_SIZE + TOKENS_END] = byte + 1;
  }
  return trie;
}
