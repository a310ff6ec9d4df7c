import { isAlphanumeric, LAST_CODE_POINT } from './characters.js';
import { JSON_QUOTED, TAKES_WORDS, UNBOUNDED } from './layout.js';
import { Survey } from './survey.js';
import type { Spellings } from './token-order.js';
import { CHILDREN_END, FIRST_CHILD, FIRST_TOKEN, NODE_SIZE, ROOT, setBits, TOKENS_END, type Trie } from './trie.js';
import type { TrieBuilder } from './trie-builder.js';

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
const ANY_TEXT = Int32Array.of(0, UNBOUNDED, TAKES_WORDS, 2, 0, 0xd7ff, 0, 0xe000, LAST_CODE_POINT, 0);
/** Under this many children, a plain walk below an opening quote is as fast. */
const MANY_CHILDREN = 4;

class StringSurvey extends Survey {
  /** The tokens that stay inside the string, and the characters that each adds. */
  private readonly insiders: number[] = [];
  private readonly lengths: number[] = [];
  private longest = 0;
  private readonly offsets: Int32Array;
  private readonly startDepth: number;
  readonly closers: number[] = [];
  /** For each closer, the bytes up to its quote, that included. */
  readonly closerDepths: number[] = [];
  longestCloser = 0;

  constructor(trie: Trie, { offsets }: Spellings, node: number, depth: number) {
    super(trie);
    this.offsets = offsets;
    this.startDepth = depth;
    this.states = ANY_TEXT;
    this.quoting = JSON_QUOTED;
    this.walk(node, 0, 0, 0, 0);
  }

  byLength(): Pick<StringSlice, 'inside' | 'counts'> {
    const { insiders, lengths } = this;
    const counts = new Int32Array(this.longest + 1);
    for (let at = 0; at < insiders.length; at++) counts[lengths[at]]++;
    for (let length = 1; length < counts.length; length++) counts[length] += counts[length - 1];
    const inside = new Int32Array(insiders.length);
    const ends = counts.slice();
    for (let at = 0; at < insiders.length; at++) inside[--ends[lengths[at]]] = insiders[at];
    return { inside, counts };
  }

  protected inside(node: number, length: number): void {
    const { nodes, tokens } = this.trie;
    for (let at = nodes[node * NODE_SIZE + FIRST_TOKEN]; at < nodes[node * NODE_SIZE + TOKENS_END]; at++)
      this.note(tokens[at], length);
  }

  protected insideWords(start: number, end: number, length: number, depth: number): void {
    const { offsets } = this;
    for (let at = start; at < end; at++) {
      const id = this.trie.tokens[at];
      this.note(id, length + offsets[id + 1] - offsets[id] - this.startDepth - depth);
    }
  }

  private note(id: number, length: number): void {
    this.insiders.push(id);
    this.lengths.push(length);
    if (length > this.longest) this.longest = length;
  }

  protected exit(node: number, length: number, depth: number): void {
    const { nodes, tokens } = this.trie;
    this.longestCloser = Math.max(this.longestCloser, length);
    for (let at = nodes[node * NODE_SIZE + FIRST_TOKEN]; at < nodes[node * NODE_SIZE + TOKENS_END]; at++) {
      this.closers.push(tokens[at]);
      this.closerDepths.push(depth);
    }
    for (let child = nodes[node * NODE_SIZE + FIRST_CHILD]; child < nodes[node * NODE_SIZE + CHILDREN_END]; child++) {
      this.exit(child, length, depth);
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
    const survey = new StringSurvey(builder, spellings, node, depth);
    const { closers, closerDepths, longestCloser } = survey;
    const { inside, counts } = survey.byLength();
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
