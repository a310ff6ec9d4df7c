import * as Op from '../instructions.js';
import { type Automaton, type Slot, type SlotKind, UNBOUNDED } from '../layout.js';
import { layPath } from '../vocabulary/small-tries.js';
import { ROOT } from '../vocabulary/trie.js';
import { ORDINARY_TOKEN, type Vocabulary } from '../vocabulary/vocabulary.js';
import { LookAhead } from './look-ahead.js';
import { TokenMatcher } from './matcher.js';
import { FRAME, HASH, LENGTH, PARTIAL, PC, STATE, THREAD_SIZE, type Threads } from './threads.js';

/** A bit for each kind of slot, so that a set of kinds is a number. */
export const SLOT_BITS: Readonly<Record<SlotKind, number>> = { name: 1, key: 2, listed: 4, open: 8 };

export const VALUE_BITS: number = SLOT_BITS.listed | SLOT_BITS.open;

const oneByte = new Uint8Array(1);

/**
 * A matcher with what only a decoding loop needs: it looks ahead, it can be copied to try text out, and it knows which
 * slot it is in. A token may end one slot and start the next, so it is accepted a byte at a time.
 */
export class EngineMatcher extends TokenMatcher {
  /** The kinds of slot that the last byte was part of. */
  openKinds = 0;
  /** How many bytes of those slots have been read. */
  openLength = 0;
  /** The kinds of slot that the last token was part of, or came straight after. */
  touchedKinds = 0;
  /** How many bytes have been read since the last one of a value. */
  sinceValue = UNBOUNDED;
  private readonly ahead: LookAhead;
  private spare: EngineMatcher | undefined = undefined;

  constructor(automaton: Automaton, vocabulary: Vocabulary) {
    super(automaton, vocabulary);
    this.ahead = new LookAhead(automaton, this.frames);
  }

  override reset(): void {
    super.reset();
    this.openKinds = this.openLength = 0;
    this.sinceValue = UNBOUNDED;
  }

  /** Takes the state of another matcher of the same automaton. */
  copyFrom(other: EngineMatcher): this {
    const { data, end } = other.threads;
    this.frames.copyFrom(other.frames);
    this.threads.end = 0;
    for (let at = 0; at < end; at += THREAD_SIZE) {
      const { threads } = this;
      threads.add(
        data[at + PC],
        data[at + FRAME],
        data[at + STATE],
        data[at + LENGTH],
        data[at + PARTIAL],
        data[at + HASH],
      );
    }
    this.pathWalker.acceptedTokens = this.trieWalker.acceptedTokens = other.pathWalker.acceptedTokens;
    this.openKinds = other.openKinds;
    this.openLength = other.openLength;
    this.sinceValue = other.sinceValue;
    return this;
  }

  override accept(id: number): boolean {
    const { bytes, offsets } = this.vocabulary.spellings;
    if (!this.allows(id)) return false;
    this.touchedKinds = this.openKinds;
    if (this.vocabulary.kinds[id] === ORDINARY_TOKEN) {
      for (let at = offsets[id]; at < offsets[id + 1]; at++) this.acceptByte(bytes[at]);
      this.trieWalker.acceptedTokens = ++this.pathWalker.acceptedTokens;
    } else {
      super.accept(id);
      this.noteSlots(offsets[id + 1] - offsets[id]);
    }
    return true;
  }

  /** Returns false, and changes nothing, if the byte is not allowed. */
  acceptByte(byte: number): boolean {
    const top = this.frames.top;
    if (!this.readByte(byte)) {
      this.frames.top = top;
      return false;
    }
    this.keepSurvivors();
    this.noteSlots(1);
    return true;
  }

  /** Accepts a string of bytes as far as it can, and says whether that was all of it. */
  acceptBytes(bytes: string): boolean {
    for (let at = 0; at < bytes.length; at++) if (!this.acceptByte(bytes.charCodeAt(at))) return false;
    return true;
  }

  /** Whether all of these bytes are allowed next. */
  wouldAccept(bytes: string): boolean {
    return this.copy().acceptBytes(bytes);
  }

  /** Whether the first of these bytes that is not allowed is ruled out only by an array's bounds. */
  wouldPassBounds(bytes: string): boolean {
    let allowed = 0;
    for (const strict = this.copy(); strict.acceptByte(bytes.charCodeAt(allowed)); )
      if (++allowed === bytes.length) return false;
    return this.copy(true).acceptBytes(bytes.slice(0, allowed + 1));
  }

  /** The slots that the last byte was part of, or else those that the next one could start. */
  slots(): Slot[] {
    const found = new Set<Slot | undefined>();
    const collect = ({ data, end }: Threads): void => {
      for (let at = 0; at < end; at += THREAD_SIZE) found.add(this.slotAt(data[at + PC]));
    };
    const top = this.frames.top;
    if (this.openKinds !== 0) collect(this.threads);
    for (let byte = 0; this.openKinds === 0 && byte < 256; byte++) {
      if (this.readByte(byte)) collect(this.survivors);
      this.frames.top = top;
    }
    return [...found].filter((slot) => slot !== undefined);
  }

  /** Writes the bytes that must come next, with whitespace in its usual spelling, and returns their count. */
  lookAhead(out: Uint8Array): number {
    return this.ahead.spell(this.threads, this.pathWalker.acceptedTokens, out);
  }

  /** Whether `byte` may come after the span that `lookAhead` last wrote. */
  mayFollowSpan(byte: number): boolean {
    return (this.ahead.followers[byte >>> 5] & (1 << byte)) !== 0;
  }

  /** Whether an end token must come next, with whitespace in its usual spelling. */
  mustEnd(): boolean {
    return this.ahead.isOver(this.threads, this.pathWalker.acceptedTokens);
  }

  /** Whether the next token may be part of an answer or of reasoning, and not only of a value, a key or a marker. */
  inProse(): boolean {
    const { code, open } = this.automaton;
    const { data, end } = this.threads;
    for (let at = 0; at < end; at += THREAD_SIZE) {
      if (code[data[at + PC]] === Op.TEXT && code[data[at + PC] + Op.TEXT_PROSE] === 1) return true;
    }
    return open;
  }

  /** It is good until the next call. */
  private copy(pastBounds = false): EngineMatcher {
    this.spare ??= new EngineMatcher(this.automaton, this.vocabulary);
    this.spare.pathWalker.pastBounds = pastBounds;
    return this.spare.copyFrom(this);
  }

  private readByte(byte: number): boolean {
    oneByte[0] = byte;
    layPath(this.path, ROOT, oneByte, 0, 1);
    this.pathWalker.advance(this.threads, this.survivors);
    return this.survivors.end > 0;
  }

  private noteSlots(bytesRead: number): void {
    const { data, end } = this.threads;
    let kinds = 0;
    for (let at = 0; at < end; at += THREAD_SIZE) {
      const slot = this.slotAt(data[at + PC]);
      if (slot !== undefined) kinds |= SLOT_BITS[slot.kind];
    }
    this.openLength = kinds === 0 ? 0 : this.openLength + bytesRead;
    this.sinceValue = kinds & VALUE_BITS ? 0 : Math.min(this.sinceValue + bytesRead, UNBOUNDED);
    this.openKinds = kinds;
    this.touchedKinds |= kinds;
  }

  private slotAt(address: number): Slot | undefined {
    const { slots } = this.automaton;
    let low = 0;
    for (let high = slots.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (slots[middle].end <= address) low = middle + 1;
      else high = middle;
    }
    return low < slots.length && slots[low].start <= address ? slots[low] : undefined;
  }
}
