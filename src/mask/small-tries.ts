import {
  CHILDREN_END,
  FIRST_CHILD,
  FIRST_TOKEN,
  NODE_SIZE,
  ROOT,
  SPECIAL_ROOT,
  TOKENS_END,
  type Trie,
} from './trie.js';

const FIRST_FREE = SPECIAL_ROOT + 1;

/** A trie that holds one token at a time, so that the walk which fills a mask can also test or accept a token. */
export class PathTrie implements Trie {
  readonly labels: Uint8Array;
  readonly nodes: Int32Array;
  readonly tokens: Int32Array = new Int32Array(1);

  constructor(longestToken: number) {
    this.labels = new Uint8Array(FIRST_FREE + longestToken);
    this.nodes = new Int32Array((FIRST_FREE + longestToken) * NODE_SIZE);
  }

  /** Lays the bytes from `start` up to `end` under `root`. With no bytes, the trie is empty. */
  hold(root: number, bytes: Uint8Array, start: number, end: number): void {
    const { labels, nodes } = this;
    nodes[ROOT * NODE_SIZE + CHILDREN_END] = nodes[ROOT * NODE_SIZE + FIRST_CHILD];
    nodes[SPECIAL_ROOT * NODE_SIZE + CHILDREN_END] = nodes[SPECIAL_ROOT * NODE_SIZE + FIRST_CHILD];
    for (let at = start, parent = root, node = FIRST_FREE; at < end; at++, parent = node++) {
      nodes[parent * NODE_SIZE + FIRST_CHILD] = node;
      nodes[parent * NODE_SIZE + CHILDREN_END] = node + 1;
      labels[node] = bytes[at];
      nodes[node * NODE_SIZE + CHILDREN_END] = nodes[node * NODE_SIZE + FIRST_CHILD];
      nodes[node * NODE_SIZE + TOKENS_END] = at + 1 === end ? 1 : 0;
    }
  }
}

/** A trie in which each byte is a token, whose id is that byte. */
export function byteTrie(): Trie {
  const labels = new Uint8Array(FIRST_FREE + 256);
  const nodes = new Int32Array(labels.length * NODE_SIZE);
  const tokens = new Int32Array(256);
  nodes[ROOT * NODE_SIZE + FIRST_CHILD] = FIRST_FREE;
  nodes[ROOT * NODE_SIZE + CHILDREN_END] = labels.length;
  for (let byte = 0, node = FIRST_FREE; byte < 256; byte++, node++) {
    labels[node] = tokens[byte] = nodes[node * NODE_SIZE + FIRST_TOKEN] = byte;
    nodes[node * NODE_SIZE + TOKENS_END] = byte + 1;
  }
  return { labels, nodes, tokens };
}
