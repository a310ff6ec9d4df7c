import { isAlphanumeric, LAST_CODE_POINT } from './characters.js';
import { JSON_QUOTED, UNBOUNDED } from './layout.js';
import { Survey } from './survey.js';
import { CHILDREN_END, FIRST_CHILD, FIRST_TOKEN, NODE_SIZE, ROOT, setBits, TOKENS_END, type Trie } from './trie.js';
import type { Spellings, TrieBuilder } from './trie-builder.js';

/** What the tokens below one trie node do to a JSON string that may hold anything. */
export interface StringSlice {
  /** The tokens that stay inside the string, shortest first. */
  readonly inside: Int32Array;
  /** How many of them have at most each length, in characters. */
  readonly counts: Int32Array;
  /** The same as masks. Only the root has enough tokens to need them. */
  readonly masks: readonly Uint32Array[];
  /** The root of a trie of the tokens that add to the string and then close it. */
  readonly closers: number;
  /** The root of a trie of what those tokens hold after the quote. Most share it, so this one is far smaller. */
  readonly tails: number;
  /** The most characters that a closer adds. */
  readonly longestCloser: number;
  /** Whether a closer has a letter or a digit before its quote. Most tokenisers split there. */
  readonly closesAfterWord: boolean;
  /** Whether a closer goes on to a comma and another whole string, which could repeat the one that it closed. */
  readonly closesTwice: boolean;
}

/** One accepting state, whose edges hold every code point but the surrogates. */
const ANY_TEXT = Int32Array.of(0, UNBOUNDED, 0, 2, 0, 0xd7ff, 0, 0xe000, LAST_CODE_POINT, 0);
/** Under this many children, a plain walk below an opening quote is as fast. */
const MANY_CHILDREN = 4;

class StringSurvey extends Survey {
  readonly insideByLength: number[][] = [[]];
  readonly closers: number[] = [];
  /** For each closer, the bytes up to its quote, that included. */
  readonly closerDepths: number[] = [];
  longestCloser = 0;

  constructor(trie: Trie, node: number) {
    super(trie);
    this.states = ANY_TEXT;
    this.quoting = JSON_QUOTED;
    this.walk(node, 0, 0, 0, 0);
  }

  protected inside(node: number, length: number): void {
    if (length === this.insideByLength.length) this.insideByLength.push([]);
    this.collect(node, this.insideByLength[length]);
  }

  protected exit(node: number, length: number, depth: number): void {
    const { nodes } = this.trie;
    this.longestCloser = Math.max(this.longestCloser, length);
    this.collect(node, this.closers);
    while (this.closerDepths.length < this.closers.length) this.closerDepths.push(depth);
    for (let child = nodes[node * NODE_SIZE + FIRST_CHILD]; child < nodes[node * NODE_SIZE + CHILDREN_END]; child++) {
      this.exit(child, length, depth);
    }
  }

  private collect(node: number, into: number[]): void {
    const { nodes, tokens } = this.trie;
    for (let at = nodes[node * NODE_SIZE + FIRST_TOKEN]; at < nodes[node * NODE_SIZE + TOKENS_END]; at++) {
      into.push(tokens[at]);
    }
  }
}

/** Slices for the root, and for each node that may be an opening quote with many tokens below it, such as ` "`. */
export function sliceStrings(builder: TrieBuilder, spellings: Spellings, words: number): Map<number, StringSlice> {
  const depths = new Map([[ROOT, 0]]);
  const { labels, nodes } = builder;
  const findQuotes = (node: number, depth: number): void => {
    const first = nodes[node * NODE_SIZE + FIRST_CHILD];
    const end = nodes[node * NODE_SIZE + CHILDREN_END];
    if (labels[node] === JSON_QUOTED && end - first >= MANY_CHILDREN) depths.set(node, depth);
    for (let child = first; child < end; child++) if (!isAlphanumeric(labels[child])) findQuotes(child, depth + 1);
  };
  findQuotes(ROOT, 0);

  const slices = new Map<number, StringSlice>();
  for (const [node, depth] of depths) {
    const { insideByLength, closers, closerDepths, longestCloser } = new StringSurvey(builder, node);
    const counts = new Int32Array(insideByLength.length);
    for (const [length, ids] of insideByLength.entries()) counts[length] = (counts[length - 1] ?? 0) + ids.length;
    const inside = new Int32Array(counts[counts.length - 1]);
    for (const [length, ids] of insideByLength.entries()) inside.set(ids, counts[length] - ids.length);
    const fromBeforeQuote = closers.map((id, index) =>
      String.fromCharCode(
        ...spellings.bytes.subarray(spellings.offsets[id] + depth + closerDepths[index] - 2, spellings.offsets[id + 1]),
      ),
    );
    slices.set(node, {
      inside,
      counts,
      masks: node === ROOT ? masksByLength(inside, counts, words) : [],
      closers: builder.fill(builder.addRoot(), closers, () => depth),
      tails: builder.fill(builder.addRoot(), closers, (index) => depth + closerDepths[index]),
      longestCloser,
      closesAfterWord: fromBeforeQuote.some((text) => isAlphanumeric(text.charCodeAt(0))),
      closesTwice: fromBeforeQuote.some((text) => /^."[^,]*,[^"]*"[^"]*"/s.test(text)),
    });
  }
  return slices;
}

function masksByLength(inside: Int32Array, counts: Int32Array, words: number): Uint32Array[] {
  const masks = [new Uint32Array(words)];
  for (let length = 1; length < counts.length; length++) {
    const mask = counts[length] === counts[length - 1] ? masks[length - 1] : masks[length - 1].slice();
    setBits(mask, inside, counts[length - 1], counts[length]);
    masks.push(mask);
  }
  return masks;
}
