/**
 * Runs TEXT instructions for a walker: strings, undeclared keys, patterns and free text.
 *
 * The plain way is `walk`, which decodes each byte of the trie and steps through the text's table. But in a text that
 * may hold almost anything, that would visit nearly the whole vocabulary for every mask. So `enter` first tries two
 * shortcuts, each of which gives at once the tokens that stay inside the text, and leaves only those that end it to be
 * walked:
 *
 * - A JSON string with no pattern uses the vocabulary's own slices (shortcuts/string-slices.ts).
 * - Any other broad text uses a mask that is kept for its state (shortcuts/mask-pool.ts).
 *
 * A thread in a text has four registers: the table's `state`, the `length` in characters, the `partial` character (see
 * characters.ts) and, if the text must differ from earlier ones, the `hash` of it so far.
 */
import { BACKSLASH, decode, isAlphanumeric, isPartial } from '../characters.js';
import * as Op from '../instructions.js';
import {
  ACCEPTS_ALL,
  ACCEPTS_ALL_BUT_WORDS,
  BROAD,
  EDGE_COUNT,
  EDGES,
  FLAGS,
  JSON_QUOTED,
  RAW,
  REFUSES_SOME,
  SHORTEST,
  type TextTable,
  UNBOUNDED,
} from '../layout.js';
import { MaskPool } from '../shortcuts/mask-pool.js';
import type { StringSlice } from '../shortcuts/string-slices.js';
import { edgesEnd, NO_STATE, step } from '../text-step.js';
import { CHILDREN_END, childFrom, childOf, NO_NODE, NODE_SIZE, ROOT } from '../vocabulary/trie.js';
import type { Vocabulary } from '../vocabulary/vocabulary.js';
import { ENDS_IN_SYMBOL } from './frames.js';
import type { Walk } from './walk.js';

/**
 * Adds a character to a text's hash. Hashes stay within 30 bits, which every JavaScript engine holds without
 * allocating.
 */
const mix = (hash: number, codePoint: number): number => {
  const product = Math.imul(hash ^ codePoint, 0x2c1b3c6d) + 0x297a2d39;
  return ((product ^ (product >>> 15)) & (ENDS_IN_SYMBOL - 1)) | (isAlphanumeric(codePoint) ? 0 : ENDS_IN_SYMBOL);
};

export class TextWalker {
  private readonly walker: Walk;
  private readonly tables: readonly TextTable[];
  private readonly slices: ReadonlyMap<number, StringSlice> | undefined;
  private readonly pool: MaskPool | undefined;
  /** The pool's number for each table, or -1. */
  private readonly languages: number[];

  constructor(walker: Walk, tables: readonly TextTable[], vocabulary: Vocabulary | undefined) {
    const pool = vocabulary && tables.some(({ key }) => key) ? MaskPool.of(vocabulary) : undefined;
    this.walker = walker;
    this.tables = tables;
    this.slices = vocabulary?.slices;
    this.pool = pool;
    this.languages = tables.map(({ key }) => (pool && key ? pool.identify(key) : -1));
  }

  enter(pc: number, node: number, frame: number, state: number, length: number, partial: number, hash: number): void {
    const { code, acceptedTokens } = this.walker;
    const table = this.tables[code[pc + Op.TABLE]];
    if (
      partial === 0 &&
      this.slices !== undefined &&
      (table.states[state + FLAGS] & BROAD) !== 0 &&
      acceptedTokens < code[pc + Op.TEXT_TOKEN_BUDGET]
    ) {
      const done =
        this.useSlice(table, pc, node, frame, state, length, hash) ||
        (node === ROOT && this.usePool(table, pc, frame, state, length, hash));
      if (done) {
        this.leave(table.states, pc, node, frame, state, length, hash);
        return;
      }
    }
    this.walk(table.states, pc, node, frame, state, length, partial, hash);
  }

  /**
   * Handles every token that adds to a JSON string which takes any character. Returns false if this is no such string.
   */
  private useSlice(
    { breadth, states }: TextTable,
    pc: number,
    node: number,
    frame: number,
    state: number,
    length: number,
    hash: number,
  ): boolean {
    const { walker } = this;
    const { code } = walker;
    const max = code[pc + Op.TEXT_MAX_LENGTH];
    if (
      code[pc + Op.TEXT_QUOTING] !== JSON_QUOTED ||
      breadth === REFUSES_SOME ||
      (breadth !== ACCEPTS_ALL && max !== UNBOUNDED)
    )
      return false;
    const slice = this.slices?.get(node);
    if (slice === undefined) return false;

    const room = Math.min(max - length, slice.counts.length - 1);
    if (node === ROOT) walker.mergeShared(slice.masks[room]);
    else walker.include(slice.inside, 0, slice.counts[room]);

    // If every token that closes the string is sure to be valid up to its quote, only what follows the quote is walked.
    const allClose = breadth === ACCEPTS_ALL || (breadth === ACCEPTS_ALL_BUT_WORDS && !slice.closesAfterWord);
    const anyLengthFits = length + 1 >= code[pc + Op.TEXT_MIN_LENGTH] && length + slice.longestCloser <= max;
    const mayRepeat =
      code[pc + Op.TEXT_DISTINCT] === 1 && (slice.closesTwice || walker.frames.hasText(frame, slice.closesAfterWord));
    if (allClose && anyLengthFits && !mayRepeat) walker.arrive(code[pc + Op.NEXT], slice.tails, frame);
    else this.walk(states, pc, slice.closers, frame, state, length, 0, hash);
    return true;
  }

  /** Handles every token that adds to a text whose length limits are too far off to matter. Returns false otherwise. */
  private usePool(table: TextTable, pc: number, frame: number, state: number, length: number, hash: number): boolean {
    const { walker } = this;
    const { code } = walker;
    const language = this.languages[code[pc + Op.TABLE]];
    const quoting = code[pc + Op.TEXT_QUOTING];
    const distinct = code[pc + Op.TEXT_DISTINCT] === 1;
    if (this.pool === undefined || language < 0 || length + 1 < code[pc + Op.TEXT_MIN_LENGTH]) return false;
    if (distinct && quoting !== JSON_QUOTED) return false;
    const { inside, exits, exitCount, reach } = this.pool.get(language, table, quoting, state);
    if (reach >= code[pc + Op.TEXT_MAX_LENGTH] - length) return false;
    walker.merge(inside);
    // The exits do not say which characters came before them, so a text that must not repeat walks its closing tokens.
    const slice = distinct ? this.slices?.get(ROOT) : undefined;
    if (slice) {
      this.walk(table.states, pc, slice.closers, frame, state, length, 0, hash);
      return true;
    }
    for (let index = 0; index < exitCount; index++) {
      if (quoting === RAW) walker.run(code[pc + Op.NEXT], exits[index], frame);
      else walker.arrive(code[pc + Op.NEXT], exits[index], frame);
    }
    return true;
  }

  /** Ends the text at `node`, if it may end. */
  private leave(
    states: Int32Array,
    pc: number,
    node: number,
    frame: number,
    state: number,
    length: number,
    hash: number,
  ): void {
    const { walker } = this;
    const { code } = walker;
    if (states[state + SHORTEST] !== 0 || length < code[pc + Op.TEXT_MIN_LENGTH]) return;
    const quoting = code[pc + Op.TEXT_QUOTING];
    const last = quoting === RAW ? node : childOf(walker.trie, node, quoting & 0xff);
    if (last === NO_NODE) return;
    const after = code[pc + Op.TEXT_DISTINCT] === 1 ? walker.frames.remember(frame, hash) : frame;
    if (after < 0) return;
    if (quoting === RAW) walker.run(code[pc + Op.NEXT], last, after);
    else walker.arrive(code[pc + Op.NEXT], last, after);
  }

  private walk(
    states: Int32Array,
    pc: number,
    node: number,
    frame: number,
    state: number,
    length: number,
    partial: number,
    hash: number,
  ): void {
    const { code, trie, acceptedTokens } = this.walker;
    const { labels, nodes } = trie;
    const quoting = code[pc + Op.TEXT_QUOTING];
    let first = 0;
    let last = 0xff;
    if (partial === 0) {
      this.leave(states, pc, node, frame, state, length, hash);
      if (
        states[state + EDGE_COUNT] === 0 ||
        length >= code[pc + Op.TEXT_MAX_LENGTH] ||
        acceptedTokens >= code[pc + Op.TEXT_TOKEN_BUDGET]
      )
        return;
      // Only the children within the state's range of characters need a look, and the backslash, which can spell any.
      first = Math.min(states[state + EDGES], quoting === RAW ? 0x80 : BACKSLASH);
      last = Math.max(states[edgesEnd(states, state) - 2], quoting === RAW ? 0 : BACKSLASH);
      if (last >= 0x80) last = 0xff;
    }
    const closingQuote = partial === 0 && quoting !== RAW ? quoting & 0xff : -1;
    const min = code[pc + Op.TEXT_MIN_LENGTH];
    const max = code[pc + Op.TEXT_MAX_LENGTH];
    // A length that no longer matters is not counted, so that equal threads merge.
    const longer = max === UNBOUNDED && length >= min ? length : length + 1;
    const end = nodes[node * NODE_SIZE + CHILDREN_END];
    for (let child = childFrom(trie, node, first); child < end && labels[child] <= last; child++) {
      if (labels[child] === closingQuote) continue;
      const decoded = decode(partial, labels[child], quoting);
      const target = step(states, state, decoded, min - length - 1, max - length - 1);
      if (target === NO_STATE) continue;
      const whole = !isPartial(decoded);
      const nextLength = whole ? longer : length;
      const nextPartial = whole ? 0 : decoded;
      const nextHash = whole && code[pc + Op.TEXT_DISTINCT] === 1 ? mix(hash, decoded) : hash;
      this.walker.reach(child, pc, frame, target, nextLength, nextPartial, nextHash);
      this.walk(states, pc, child, frame, target, nextLength, nextPartial, nextHash);
    }
  }
}
