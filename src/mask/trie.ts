/**
 * Byte tries over tokens, several to one set of arrays. A node's children are neighbours, sorted by their byte, so
 * that a walk finds one by a short search of `labels` and never touches the rest.
 */
export interface Trie {
  /** The byte that leads to each node. */
  readonly labels: Uint8Array;
  /** NODE_SIZE numbers for each node: the range of its children, then the range in `tokens` of those that end there. */
  readonly nodes: Int32Array;
  readonly tokens: Int32Array;
}

export const NODE_SIZE = 4;
export const FIRST_CHILD = 0;
export const CHILDREN_END = 1;
export const FIRST_TOKEN = 2;
export const TOKENS_END = 3;

/** The root of the ordinary tokens. A walk that stands here is between two tokens. */
export const ROOT = 0;
/** The root of the control tokens. */
export const SPECIAL_ROOT = 1;
export const NO_NODE = -1;

/** The first child whose label is `byte` or greater, or the end of the children. */
export function childFrom({ labels, nodes }: Trie, node: number, byte: number): number {
  let low = nodes[node * NODE_SIZE + FIRST_CHILD];
  const end = nodes[node * NODE_SIZE + CHILDREN_END];
  if (end - low === 256) return low + byte;
  for (let high = end; high - low > 8; ) {
    const middle = (low + high) >>> 1;
    if (labels[middle] < byte) low = middle + 1;
    else high = middle;
  }
  while (low < end && labels[low] < byte) low++;
  return low;
}

export function childOf(trie: Trie, node: number, byte: number): number {
  const child = childFrom(trie, node, byte);
  return child < trie.nodes[node * NODE_SIZE + CHILDREN_END] && trie.labels[child] === byte ? child : NO_NODE;
}

/** Sets the mask's bit for each of `tokens` from `start` up to `end`. */
export function setBits(mask: Uint32Array, tokens: Int32Array, start: number, end: number): void {
  for (let at = start; at < end; at++) mask[tokens[at] >>> 5] |= 1 << tokens[at];
}
