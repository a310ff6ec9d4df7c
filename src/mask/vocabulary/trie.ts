/**
 * A trie over the bytes of tokens, in typed arrays. Several tries, each with its own root, share one set of arrays.
 *
 * A node is an index. Its byte is `labels[node]`, and its record starts at `nodes[node * NODE_SIZE]`:
 *
 *     FIRST_CHILD  FIRST_TOKEN  TOKENS_END  RANKS
 *
 * A node's children are neighbours, sorted by their byte, so that a walk finds one at once and never touches the rest.
 */
export interface Trie {
  /** The byte that leads to each node. */
  readonly labels: Uint8Array;
  readonly nodes: Int32Array;
  /** The ids of the tokens, sorted by their bytes. */
  readonly tokens: Int32Array;
  /** For each node with many children, 256 numbers: how many of them have a label under each byte. */
  readonly ranks: Uint8Array;
}

export const NODE_SIZE = 4;
export const FIRST_CHILD = 0;
/** The range in `tokens` of those that end at the node. Those that end below it come straight after. */
export const FIRST_TOKEN = 1;
export const TOKENS_END = 2;
/** Where the node's `ranks` start, or 0 if it has few children. */
export const RANKS = 3;
/**
 * Nodes lie level by level, so a node's children end where the next node's start, and this offset reads that next
 * record. A node that has no next one is followed by an empty "spacer" record.
 */
export const CHILDREN_END: number = NODE_SIZE + FIRST_CHILD;
/** The records that a node and its spacer take. */
export const SPACED = 2;

/** The root of the ordinary tokens. A walk that stands here is between two tokens. */
export const ROOT = 0;
/** The root of the control tokens. */
export const SPECIAL_ROOT: number = ROOT + SPACED;
export const NO_NODE = -1;

/** The first child whose label is `byte` or greater, or the end of the children. */
export function childFrom({ labels, nodes, ranks }: Trie, node: number, byte: number): number {
  let child = nodes[node * NODE_SIZE + FIRST_CHILD];
  const table = nodes[node * NODE_SIZE + RANKS];
  if (table !== 0) return child + ranks[table + byte];
  const end = nodes[node * NODE_SIZE + CHILDREN_END];
  while (child < end && labels[child] < byte) child++;
  return child;
}

export function childOf(trie: Trie, node: number, byte: number): number {
  const child = childFrom(trie, node, byte);
  return child < trie.nodes[node * NODE_SIZE + CHILDREN_END] && trie.labels[child] === byte ? child : NO_NODE;
}

/** The bytes with which ordinary tokens go on after `prefix`. */
export function bytesAfter(trie: Trie, prefix: Uint8Array): Uint8Array {
  let node = ROOT;
  for (let at = 0; at < prefix.length && node !== NO_NODE; at++) node = childOf(trie, node, prefix[at]);
  if (node === NO_NODE) return new Uint8Array(0);
  return trie.labels.subarray(trie.nodes[node * NODE_SIZE + FIRST_CHILD], trie.nodes[node * NODE_SIZE + CHILDREN_END]);
}

/** Sets the mask's bit for each of `tokens` from `start` up to `end`. */
export function setBits(mask: Uint32Array, tokens: Int32Array, start: number, end: number): void {
  for (let at = start; at < end; at++) mask[tokens[at] >>> 5] |= 1 << tokens[at];
}
