import { isAlphanumeric } from './characters.js';
import { orderTokens, type Spellings, type TokenOrder } from './token-order.js';
import {
  CHILDREN_END,
  FIRST_CHILD,
  FIRST_TOKEN,
  NO_WORD_TAIL,
  NODE_SIZE,
  RANKS,
  TOKENS_END,
  type Trie,
  WORD_LENGTH_SHIFT,
  WORD_TAIL,
} from './trie.js';

/** Up to this many children are found by reading their labels. */
const FEW_CHILDREN = 12;
/** The first trie is by far the largest. This much room beyond it spares a copy when the small ones follow. */
const ROOM = 1.1;

/** Builds tries in one set of arrays. */
export class TrieBuilder implements Trie {
  labels: Uint8Array = new Uint8Array(0);
  nodes: Int32Array = new Int32Array(0);
  tokens: Int32Array = new Int32Array(0);
  /** No node's ranks start at 0. */
  ranks: Uint8Array = new Uint8Array(256);
  private rankCount = 256;
  private nodeCount = 0;
  private tokenCount = 0;
  private readonly spellings: Spellings;

  constructor(spellings: Spellings) {
    this.spellings = spellings;
  }

  addRoot(): number {
    this.reserve(1, 0);
    return this.nodeCount++;
  }

  /** Places the tokens under `root`, each without its first `skipped(index)` bytes. */
  fill(root: number, ids: ArrayLike<number>, skipped: (index: number) => number = () => 0): number {
    const order = orderTokens(this.spellings, ids, skipped);
    let nodes = 0;
    for (let at = 0; at < ids.length; at++) nodes += order.ends[at] - order.starts[at] - order.shared[at];
    this.reserve(nodes, ids.length);
    this.tokens.set(order.ids, this.tokenCount);
    this.place(order, root, 0, ids.length, 0);
    this.tokenCount += ids.length;
    return root;
  }

  finish(): Trie {
    const { labels, nodes, tokens, ranks } = this;
    return { labels, nodes, tokens, ranks };
  }

  private reserve(nodes: number, tokens: number): void {
    if (this.nodeCount + nodes > this.labels.length) {
      const capacity = Math.ceil(ROOM * (this.nodeCount + nodes));
      this.labels = refill(new Uint8Array(capacity), this.labels);
      this.nodes = refill(new Int32Array(capacity * NODE_SIZE), this.nodes);
    }
    if (this.tokenCount + tokens > this.tokens.length) {
      this.tokens = refill(new Int32Array(Math.ceil(ROOM * (this.tokenCount + tokens))), this.tokens);
    }
  }

  /** Makes `node` the parent of the ordered tokens from `start` up to `end`, which share their first `depth` bytes. */
  private place(order: TokenOrder, node: number, start: number, end: number, depth: number): void {
    if (end - start === 1 && depth > 0) {
      this.placeAlone(node, this.tokenCount + start, order.starts[start] + depth, order.ends[start]);
      return;
    }
    const { nodes, labels } = this;
    const { starts, ends, shared } = order;
    const record = node * NODE_SIZE;
    let below = start;
    while (below < end && starts[below] + depth === ends[below]) below++;
    nodes[record + FIRST_TOKEN] = this.tokenCount + start;
    nodes[record + TOKENS_END] = this.tokenCount + below;

    const firstChild = this.nodeCount;
    this.addChildren(order, below, end, depth);
    nodes[record + FIRST_CHILD] = firstChild;
    nodes[record + CHILDREN_END] = this.nodeCount;
    if (this.nodeCount - firstChild > FEW_CHILDREN) nodes[record + RANKS] = this.rank(firstChild, this.nodeCount);

    let wordLength = end - below < 1 << WORD_LENGTH_SHIFT ? 0 : NO_WORD_TAIL;
    for (let child = firstChild, from = below, to = below; from < end; child++, from = to) {
      to = branchEnd(shared, from, end, depth);
      this.place(order, child, from, to, depth + 1);
      const tail = nodes[child * NODE_SIZE + WORD_TAIL];
      const isWord = wordLength !== NO_WORD_TAIL && tail !== NO_WORD_TAIL && isAlphanumeric(labels[child]);
      wordLength = isWord ? Math.max(wordLength, (tail >>> WORD_LENGTH_SHIFT) + 1) : NO_WORD_TAIL;
    }
    nodes[record + WORD_TAIL] =
      wordLength === NO_WORD_TAIL ? NO_WORD_TAIL : (wordLength << WORD_LENGTH_SHIFT) | (end - below);
  }

  /** Most nodes lead to one token only. They are a chain of its bytes from `start` up to `end`. */
  private placeAlone(first: number, token: number, start: number, end: number): void {
    const { nodes, labels } = this;
    const { bytes } = this.spellings;
    let wordStart = end;
    while (wordStart > start && isAlphanumeric(bytes[wordStart - 1])) wordStart--;
    for (let record = first * NODE_SIZE, cursor = start; cursor <= end; cursor++) {
      const below = cursor < end ? 1 : 0;
      nodes[record + FIRST_CHILD] = this.nodeCount;
      nodes[record + CHILDREN_END] = this.nodeCount + below;
      nodes[record + FIRST_TOKEN] = token;
      nodes[record + TOKENS_END] = token + 1 - below;
      nodes[record + WORD_TAIL] = cursor < wordStart ? NO_WORD_TAIL : ((end - cursor) << WORD_LENGTH_SHIFT) | below;
      record = this.nodeCount * NODE_SIZE;
      if (below) labels[this.nodeCount++] = bytes[cursor];
    }
  }

  private addChildren({ starts, shared }: TokenOrder, start: number, end: number, depth: number): void {
    for (let at = start; at < end; at = branchEnd(shared, at, end, depth)) {
      this.labels[this.nodeCount++] = this.spellings.bytes[starts[at] + depth];
    }
  }

  private rank(firstChild: number, childrenEnd: number): number {
    const table = this.rankCount;
    if (table === this.ranks.length) this.ranks = refill(new Uint8Array(2 * table), this.ranks);
    this.rankCount += 256;
    for (let child = firstChild; child < childrenEnd; child++) {
      const next = child + 1 < childrenEnd ? this.labels[child + 1] + 1 : 256;
      for (let byte = this.labels[child] + 1; byte < next; byte++) this.ranks[table + byte] = child + 1 - firstChild;
    }
    return table;
  }
}

/** The end of the tokens that have the same byte at `depth` as the one at `start`. */
function branchEnd(shared: Uint16Array, start: number, end: number, depth: number): number {
  let at = start + 1;
  while (at < end && shared[at] > depth) at++;
  return at;
}

function refill<Numbers extends Uint8Array | Int32Array>(larger: Numbers, old: Numbers): Numbers {
  larger.set(old);
  return larger;
}
