import { LIMITS } from '../../limits.js';
import type { PackedTokens } from './packed-tokens.js';
import { sortTokens } from './sort-tokens.js';
import { CHILDREN_END, FIRST_CHILD, FIRST_TOKEN, NODE_SIZE, RANKS, SPACED, TOKENS_END, type Trie } from './trie.js';

/** Up to this many children are found by reading their labels. */
const FEW_CHILDREN = 12;
/** The first trie is by far the largest. This much room beyond it spares a copy when the small ones follow. */
const ROOM = 1.1;

/**
 * Builds tries in one set of arrays. It sorts the tokens, counts from their shared prefixes how many nodes each level
 * will have, and then writes every node straight to its place.
 *
 * Here and in the rest of a vocabulary's set-up, a long loop is the last thing in its function. V8 optimises such a
 * loop while it runs, and would throw that work away on meeting code after it that has not run yet.
 */
export class TrieBuilder implements Trie {
  labels: Uint8Array = new Uint8Array(0);
  nodes: Int32Array = new Int32Array(0);
  tokens: Int32Array = new Int32Array(0);
  /** The first 256 are never used, so that 0 can mean that a node has no ranks. */
  ranks: Uint8Array = new Uint8Array(256);
  private rankCount = 256;
  private nodeCount = 0;
  private tokenCount = 0;

  /** Adds an empty trie and returns its root. The first two are ROOT and SPECIAL_ROOT. */
  addRoot(): number {
    const root = this.nodeCount;
    this.reserve(SPACED, 0);
    this.nodeCount += SPACED;
    return root;
  }

  /**
   * Places the tokens that `members` lists under `root`, level by level. `ids` has each one's id in the vocabulary,
   * if `spellings` numbers them otherwise.
   */
  fill(root: number, spellings: PackedTokens, members: Int32Array, ids?: Int32Array): number {
    const order = members.slice();
    const shared = sortTokens(spellings, order);
    const first = this.nodeCount;
    const levels = levelStarts(widthChanges(spellings, order, shared), root, first);
    const end = levels[levels.length - 1];
    this.reserve(end + 1 - first, order.length);
    this.tokens.set(ids ? order.map((member) => ids[member]) : order, this.tokenCount);
    this.begin(root, first, this.tokenCount);
    this.nodes[root * NODE_SIZE + CHILDREN_END] = levels[2];
    this.nodes[end * NODE_SIZE + FIRST_CHILD] = end;
    this.place(spellings, order, shared, levels);
    this.nodeCount = end + 1;
    this.tokenCount += order.length;
    this.rankWideNodes(root, root + 1);
    this.rankWideNodes(first, end);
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

  /** Each token adds a node for each byte that the one before it lacks. `free` has each level's first free node. */
  private place({ bytes, offsets }: PackedTokens, order: Int32Array, shared: Uint16Array, free: Int32Array): void {
    const { labels, nodes } = this;
    for (let at = 0, token = this.tokenCount; at < order.length; at++, token++) {
      let depth = shared[at];
      for (let cursor = offsets[order[at]] + depth, end = offsets[order[at] + 1]; cursor < end; cursor++) {
        const node = free[++depth]++;
        labels[node] = bytes[cursor];
        this.begin(node, free[depth + 1], token);
      }
      nodes[(free[depth] - 1) * NODE_SIZE + TOKENS_END] = token + 1;
    }
  }

  /** Writes the record of a node that has no tokens yet. */
  private begin(node: number, firstChild: number, firstToken: number): void {
    const { nodes } = this;
    const record = node * NODE_SIZE;
    nodes[record + FIRST_CHILD] = firstChild;
    nodes[record + FIRST_TOKEN] = nodes[record + TOKENS_END] = firstToken;
  }

  private rankWideNodes(start: number, end: number): void {
    const { nodes } = this;
    for (let record = start * NODE_SIZE; record < end * NODE_SIZE; record += NODE_SIZE) {
      const first = nodes[record + FIRST_CHILD];
      const last = nodes[record + CHILDREN_END];
      if (last - first > FEW_CHILDREN) nodes[record + RANKS] = this.rank(first, last);
    }
  }

  private rank(firstChild: number, childrenEnd: number): number {
    const table = this.rankCount;
    if (table === this.ranks.length) this.ranks = refill(new Uint8Array(2 * table), this.ranks);
    this.rankCount += 256;
    for (let child = firstChild; child < childrenEnd; child++) {
      const next = child + 1 < childrenEnd ? this.labels[child + 1] + 1 : 256;
      this.ranks.fill(child + 1 - firstChild, table + this.labels[child] + 1, table + next);
    }
    return table;
  }
}

/** How many more nodes each level has than the one above it. */
function widthChanges({ offsets }: PackedTokens, order: Int32Array, shared: Uint16Array): Int32Array {
  const changes = new Int32Array(LIMITS.tokenBytes + 2);
  for (let at = 0; at < order.length; at++) {
    changes[shared[at] + 1]++;
    changes[offsets[order[at] + 1] - offsets[order[at]] + 1]--;
  }
  return changes;
}

/** The first node of each level. The root's level is full already, and the last one is empty. */
function levelStarts(changes: Int32Array, root: number, first: number): Int32Array {
  const starts = new Int32Array(changes.length);
  starts[0] = root + 1;
  starts[1] = first;
  for (let depth = 1, width = 0; depth + 1 < starts.length; depth++) {
    width += changes[depth];
    starts[depth + 1] = starts[depth] + width;
  }
  return starts;
}

function refill<Numbers extends Uint8Array | Int32Array>(larger: Numbers, old: Numbers): Numbers {
  larger.set(old);
  return larger;
}
