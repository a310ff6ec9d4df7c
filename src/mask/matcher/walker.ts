/**
 * The walker runs the automaton's program and a trie of tokens side by side, depth first. Wherever the program can read
 * the byte that leads to a child of the trie, both move on, and a branch of the trie that the program cannot read is
 * never visited. Tokens that share a prefix thus share the work of reading it.
 *
 * The program has no dead ends, so a token is allowed as soon as its last byte is read. `reach` is told of every such
 * token. When a mask is being filled it sets the token's bit, and when the threads are being advanced it records the
 * thread that is left.
 *
 * This file runs literals, jumps, calls and guards. It hands texts to text-walker.ts and numbers to number-walker.ts,
 * which come back through the `Walk` interface when their instruction is done.
 */
import { LIMITS } from '../../limits.js';
import * as Op from '../instructions.js';
import { type Automaton, EDGE_SIZE, EDGES, SHORTEST } from '../layout.js';
import { edgesEnd } from '../text-step.js';
import {
  CHILDREN_END,
  childFrom,
  childOf,
  FIRST_CHILD,
  FIRST_TOKEN,
  NO_NODE,
  NODE_SIZE,
  ROOT,
  SPECIAL_ROOT,
  setBits,
  TOKENS_END,
  type Trie,
} from '../vocabulary/trie.js';
import type { Vocabulary } from '../vocabulary/vocabulary.js';
import {
  COUNT,
  DEPTH,
  type Frames,
  OWED_WRITTEN,
  PAIR_FIRST,
  PAIR_SECOND,
  PARENT,
  RETURN_TO,
  TO_BOTH,
} from './frames.js';
import { NumberWalker } from './number-walker.js';
import { TextWalker } from './text-walker.js';
import { FRAME, HASH, LENGTH, PARTIAL, PC, STATE, THREAD_SIZE, type Threads } from './threads.js';
import type { Walk } from './walk.js';

const NO_MASK = new Uint32Array(0);

export class Walker implements Walk {
  readonly code: Int32Array;
  readonly trie: Trie;
  readonly frames: Frames;
  /** Whether the last walk found that the text may end here. */
  complete = false;
  /** Whether to take only the usual spelling where there are several, as a look ahead does. */
  usual = false;
  /** Whether IF_PAST_BOUNDS holds. */
  pastBounds = false;
  acceptedTokens = 0;
  private mask: Uint32Array = NO_MASK;
  /** Set until the mask is first written, so that a precomputed one can be copied over it, not cleared and merged. */
  private blank = true;
  private lastShared: Uint32Array = NO_MASK;
  private survivors: Threads | undefined = undefined;
  private readonly text: TextWalker;
  private readonly number: NumberWalker;
  private readonly tables: Automaton['texts'];

  /** With `vocabulary`, whose trie this is, walks through texts use its precomputed masks. */
  constructor(automaton: Automaton, trie: Trie, frames: Frames, vocabulary?: Vocabulary) {
    this.code = automaton.code;
    this.trie = trie;
    this.tables = automaton.texts;
    this.frames = frames;
    this.text = new TextWalker(this, automaton.texts, vocabulary);
    this.number = new NumberWalker(this, automaton.texts);
  }

  /** Sets the bit of each token that some thread can read, and clears the rest. */
  fill(threads: Threads, mask: Uint32Array): void {
    const top = this.frames.top;
    this.mask = mask;
    this.survivors = undefined;
    this.blank = true;
    this.lastShared = NO_MASK;
    this.walk(threads);
    if (this.blank) mask.fill(0);
    this.frames.top = top;
  }

  /** Replaces `survivors` with the threads as they stand after the trie's token. */
  advance(threads: Threads, survivors: Threads): void {
    survivors.end = 0;
    this.survivors = survivors;
    this.walk(threads);
  }

  private walk({ data, end }: Threads): void {
    const { code } = this;
    this.complete = false;
    // Texts go first, since they are the ones with masks to copy.
    for (let at = 0; at < end; at += THREAD_SIZE) {
      if (code[data[at + PC]] !== Op.TEXT) continue;
      this.text.enter(
        data[at + PC],
        ROOT,
        data[at + FRAME],
        data[at + STATE],
        data[at + LENGTH],
        data[at + PARTIAL],
        data[at + HASH],
      );
    }
    for (let at = 0; at < end; at += THREAD_SIZE) {
      if (code[data[at + PC]] === Op.TEXT) continue;
      if (code[data[at + PC]] === Op.NUMBER)
        this.number.walk(
          data[at + PC],
          ROOT,
          data[at + FRAME],
          data[at + STATE],
          data[at + LENGTH],
          data[at + PARTIAL],
          data[at + HASH],
        );
      else if (data[at + STATE] === 0) this.run(data[at + PC], ROOT, data[at + FRAME]);
      else if (code[data[at + PC]] === Op.ASCII)
        this.readAscii(data[at + PC], ROOT, data[at + FRAME], data[at + STATE]);
      else this.readLiteral(data[at + PC], ROOT, data[at + FRAME], data[at + STATE]);
    }
  }

  reach(node: number, pc: number, frame: number, state: number, length: number, partial: number, hash: number): void {
    const { nodes, tokens } = this.trie;
    const first = nodes[node * NODE_SIZE + FIRST_TOKEN];
    const end = nodes[node * NODE_SIZE + TOKENS_END];
    if (first === end) return;
    if (this.survivors === undefined) this.include(tokens, first, end);
    else this.survivors.add(pc, frame, state, length, partial, hash);
  }

  include(tokens: Int32Array, start: number, end: number): void {
    if (this.blank) this.mask.fill(0);
    this.blank = false;
    setBits(this.mask, tokens, start, end);
  }

  merge(other: Uint32Array): void {
    const { mask } = this;
    if (this.blank) {
      mask.set(other);
      if (mask.length > other.length) mask.fill(0, other.length);
    } else for (let word = 0; word < other.length; word++) mask[word] |= other[word];
    this.blank = false;
  }

  mergeShared(other: Uint32Array): void {
    if (other !== this.lastShared) this.merge(other);
    this.lastShared = other;
  }

  arrive(pc: number, node: number, frame: number): void {
    this.reach(node, pc, frame, 0, 0, 0, 0);
    this.run(pc, node, frame);
  }

  run(start: number, node: number, startFrame: number): void {
    const { code, frames } = this;
    if (node !== ROOT && this.isLeaf(node)) return;
    for (let pc = start, frame = startFrame; ; ) {
      switch (code[pc]) {
        case Op.END:
          // Below the root, a token would have bytes left over after the end of the text.
          if (node === ROOT) this.complete = true;
          return;
        case Op.MARKER:
          // A control token is a whole token, so it can only start between two tokens.
          if (node === ROOT) this.readControlToken(pc, frame);
          this.readLiteral(pc, node, frame, 0);
          return;
        case Op.LITERAL:
          this.readLiteral(pc, node, frame, 0);
          return;
        case Op.TEXT:
          this.text.enter(pc, node, frame, 0, 0, 0, 0);
          return;
        case Op.ASCII:
          this.readAscii(pc, node, frame, 0);
          return;
        case Op.NUMBER:
          this.number.walk(pc, node, frame, 0, 0, 0, 0);
          return;
        case Op.FORK:
          for (let index = 0; index < code[pc + Op.FORK_COUNT]; index++)
            this.run(code[pc + Op.FORK_TARGETS + index], node, frame);
          pc = code[pc + Op.NEXT];
          break;
        case Op.PREFER:
          pc = code[pc + (this.usual ? Op.PREFER_USUAL : Op.NEXT)];
          break;
        case Op.CALL:
          frame = frames.push(frame, code[pc + Op.NEXT], code[pc + Op.CALL_SEEN_WORDS]);
          pc = code[pc + Op.CALL_TARGET];
          break;
        case Op.RETURN:
          // A frame that stands for several callers returns to each of them.
          for (
            ;
            frames.data[frame + RETURN_TO] === TO_BOTH;
            frame = frames.data[frames.data[frame + PARENT] + PAIR_FIRST]
          )
            this.run(pc, node, frames.data[frames.data[frame + PARENT] + PAIR_SECOND]);
          pc = frames.data[frame + RETURN_TO];
          frame = frames.data[frame + PARENT];
          break;
        case Op.ADD_MEMBER:
          frame = frames.addMember(frame, code[pc + Op.MEMBER_IS_OWED], code[pc + Op.MEMBER_SEEN_BIT]);
          pc = code[pc + Op.NEXT];
          break;
        default:
          if (!this.guardHolds(pc, frame)) return;
          pc = code[pc + Op.NEXT];
      }
    }
  }

  private guardHolds(pc: number, frame: number): boolean {
    const { code, frames } = this;
    const guard = code[pc];
    if (guard === Op.IF_UNSEEN)
      return frames.hasUnseen(frame, code[pc + Op.UNSEEN_FIRST_BIT], code[pc + Op.UNSEEN_END_BIT]);
    if (guard === Op.IF_NEED_MET)
      return !frames.hasSeen(frame, code[pc + Op.NEEDING_BIT]) || frames.hasSeen(frame, code[pc + Op.NEEDED_BIT]);
    const count = frames.data[frame + COUNT];
    const shallow = frames.data[frame + DEPTH] < LIMITS.maskDepth;
    if (guard === Op.IF_OWING || guard === Op.IF_COMPLETE || guard === Op.IF_ROOM || guard === Op.IF_OWING_OR_ROOM) {
      const stillOwed = code[pc + Op.OWED] - frames.data[frame + OWED_WRITTEN];
      if (guard === Op.IF_OWING) return stillOwed > 0;
      if (guard === Op.IF_COMPLETE) return stillOwed === 0 && count >= code[pc + Op.MIN_MEMBERS];
      return (
        (guard === Op.IF_OWING_OR_ROOM && stillOwed > 0) ||
        count + stillOwed < code[pc + (shallow ? Op.MAX_MEMBERS : Op.MAX_MEMBERS_WHEN_DEEP)]
      );
    }
    return guard === Op.IF_PAST_BOUNDS ? this.pastBounds : shallow;
  }

  private readLiteral(pc: number, from: number, frame: number, alreadyRead: number): void {
    const { code, trie } = this;
    const last = code[pc + Op.LITERAL_LENGTH] - 1;
    for (let node = from, at = alreadyRead; ; at++) {
      node = childOf(trie, node, code[pc + Op.LITERAL_BYTES + at]);
      if (node === NO_NODE) return;
      if (at === last) {
        this.arrive(code[pc + Op.NEXT], node, frame);
        return;
      }
      this.reach(node, pc, frame, at + 1, 0, 0, 0);
    }
  }

  /** Walks the table's edges and not the trie's children, since such a language has few characters. */
  private readAscii(pc: number, node: number, frame: number, state: number): void {
    const { code, trie } = this;
    const { labels, nodes } = trie;
    const { states } = this.tables[code[pc + Op.TABLE]];
    const end = nodes[node * NODE_SIZE + CHILDREN_END];
    if (states[state + SHORTEST] === 0 && (node === ROOT || labels[end - 1] >= code[pc + Op.ASCII_LEAST_FOLLOWER]))
      this.run(code[pc + Op.NEXT], node, frame);
    for (let edge = state + EDGES, last = edgesEnd(states, state); edge < last; edge += EDGE_SIZE) {
      for (let child = childFrom(trie, node, states[edge]); child < end && labels[child] <= states[edge + 1]; child++) {
        this.reach(child, pc, frame, states[edge + 2], 0, 0, 0);
        if (!this.isLeaf(child)) this.readAscii(pc, child, frame, states[edge + 2]);
      }
    }
  }

  isLeaf(node: number): boolean {
    const { nodes } = this.trie;
    return nodes[node * NODE_SIZE + FIRST_CHILD] === nodes[node * NODE_SIZE + CHILDREN_END];
  }

  private readControlToken(pc: number, frame: number): void {
    const { code, trie } = this;
    let node = SPECIAL_ROOT;
    for (let at = 0; at < code[pc + Op.LITERAL_LENGTH] && node !== NO_NODE; at++)
      node = childOf(trie, node, code[pc + Op.LITERAL_BYTES + at]);
    if (node !== NO_NODE) this.reach(node, code[pc + Op.NEXT], frame, 0, 0, 0, 0);
  }
}
