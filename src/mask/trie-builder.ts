import { isAlphanumeric } from './characters.js';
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

/** The tokens' bytes, end to end. Token `id` runs from `offsets[id]` up to `offsets[id + 1]`. */
export interface Spellings {
  readonly bytes: Uint8Array;
  readonly offsets: Int32Array;
}

/** Under this size, insertion sort beats counting 257 buckets. */
const SMALL_RANGE = 24;
/** The sort key of a token that has no more bytes. Any other key is the byte plus one. */
const ENDED = 0;
/** Up to this many children are found by reading their labels. */
const FEW_CHILDREN = 8;

/** Builds tries by sorting tokens on one byte after another. */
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
  /** For each token being placed, the position of its next byte. */
  private readonly cursors: Int32Array;
  private readonly keys: Uint16Array;
  private readonly sorted: Int32Array;
  private readonly buckets = new Int32Array(258);

  constructor(spellings: Spellings) {
    const size = spellings.offsets.length;
    this.spellings = spellings;
    this.cursors = new Int32Array(size);
    this.keys = new Uint16Array(size);
    this.sorted = new Int32Array(size);
  }

  addRoot(): number {
    this.reserve(1, 0);
    return this.nodeCount++;
  }

  /** Places the tokens under `root`, each without its first `skipped(index)` bytes. */
  fill(root: number, ids: ArrayLike<number>, skipped: (index: number) => number = () => 0): number {
    const { offsets } = this.spellings;
    let bytes = 0;
    for (let index = 0; index < ids.length; index++) {
      const id = ids[index];
      this.cursors[id] = offsets[id] + skipped(index);
      bytes += offsets[id + 1] - this.cursors[id];
    }
    this.reserve(bytes, ids.length);
    this.tokens.set(ids, this.tokenCount);
    this.place(root, this.tokenCount, this.tokenCount + ids.length);
    this.tokenCount += ids.length;
    return root;
  }

  finish(): Trie {
    return {
      labels: this.labels.slice(0, this.nodeCount),
      nodes: this.nodes.slice(0, this.nodeCount * NODE_SIZE),
      tokens: this.tokens.slice(0, this.tokenCount),
      ranks: this.ranks.slice(0, this.rankCount),
    };
  }

  private reserve(nodes: number, tokens: number): void {
    if (this.nodeCount + nodes > this.labels.length) {
      const capacity = 2 * this.nodeCount + nodes;
      this.labels = refill(new Uint8Array(capacity), this.labels, this.nodeCount);
      this.nodes = refill(new Int32Array(capacity * NODE_SIZE), this.nodes, this.nodeCount * NODE_SIZE);
    }
    if (this.tokenCount + tokens > this.tokens.length) {
      this.tokens = refill(new Int32Array(2 * this.tokenCount + tokens), this.tokens, this.tokenCount);
    }
  }

  /** Makes `node` the parent of the tokens from `start` up to `end`, which share all bytes before their cursors. */
  private place(node: number, start: number, end: number): void {
    const { tokens, keys, cursors, nodes, labels } = this;
    const { bytes, offsets } = this.spellings;
    for (let at = start; at < end; at++) {
      const id = tokens[at];
      keys[id] = cursors[id] === offsets[id + 1] ? ENDED : bytes[cursors[id]++] + 1;
    }
    this.sort(start, end);

    let at = start;
    while (at < end && keys[tokens[at]] === ENDED) at++;
    const firstChild = this.nodeCount;
    nodes[node * NODE_SIZE + FIRST_CHILD] = firstChild;
    nodes[node * NODE_SIZE + FIRST_TOKEN] = start;
    nodes[node * NODE_SIZE + TOKENS_END] = at;
    // Until it is placed in its turn, a child's token range holds all the tokens below it.
    while (at < end) {
      const child = this.nodeCount++;
      const key = keys[tokens[at]];
      labels[child] = key - 1;
      nodes[child * NODE_SIZE + FIRST_TOKEN] = at;
      while (at < end && keys[tokens[at]] === key) at++;
      nodes[child * NODE_SIZE + TOKENS_END] = at;
    }
    const childrenEnd = this.nodeCount;
    nodes[node * NODE_SIZE + CHILDREN_END] = childrenEnd;
    if (childrenEnd - firstChild > FEW_CHILDREN) nodes[node * NODE_SIZE + RANKS] = this.rank(firstChild, childrenEnd);

    const tokensBelow = end - nodes[node * NODE_SIZE + TOKENS_END];
    let wordLength = tokensBelow < 1 << WORD_LENGTH_SHIFT ? 0 : NO_WORD_TAIL;
    for (let child = firstChild; child < childrenEnd; child++) {
      this.place(child, nodes[child * NODE_SIZE + FIRST_TOKEN], nodes[child * NODE_SIZE + TOKENS_END]);
      const tail = nodes[child * NODE_SIZE + WORD_TAIL];
      const isWord = wordLength !== NO_WORD_TAIL && tail !== NO_WORD_TAIL && isAlphanumeric(labels[child]);
      wordLength = isWord ? Math.max(wordLength, (tail >>> WORD_LENGTH_SHIFT) + 1) : NO_WORD_TAIL;
    }
    nodes[node * NODE_SIZE + WORD_TAIL] =
      wordLength === NO_WORD_TAIL ? NO_WORD_TAIL : (wordLength << WORD_LENGTH_SHIFT) | tokensBelow;
  }

  private rank(firstChild: number, childrenEnd: number): number {
    const table = this.rankCount;
    if (table === this.ranks.length) this.ranks = refill(new Uint8Array(2 * table), this.ranks, table);
    this.rankCount += 256;
    for (let byte = 0, child = firstChild; byte < 256; byte++) {
      this.ranks[table + byte] = child - firstChild;
      if (child < childrenEnd && this.labels[child] === byte) child++;
    }
    return table;
  }

  private sort(start: number, end: number): void {
    const { tokens, keys, buckets, sorted } = this;
    if (end - start < SMALL_RANGE) {
      for (let at = start + 1; at < end; at++) {
        const id = tokens[at];
        let to = at;
        for (; to > start && keys[tokens[to - 1]] > keys[id]; to--) tokens[to] = tokens[to - 1];
        tokens[to] = id;
      }
      return;
    }
    buckets.fill(0);
    for (let at = start; at < end; at++) buckets[keys[tokens[at]] + 1]++;
    for (let key = 1; key < buckets.length; key++) buckets[key] += buckets[key - 1];
    for (let at = start; at < end; at++) sorted[buckets[keys[tokens[at]]]++] = tokens[at];
    for (let at = start; at < end; at++) tokens[at] = sorted[at - start];
  }
}

function refill<Numbers extends Uint8Array | Int32Array>(larger: Numbers, old: Numbers, used: number): Numbers {
  larger.set(old.subarray(0, used));
  return larger;
}
