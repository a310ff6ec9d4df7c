import * as Op from '../instructions.js';
import type { Automaton } from '../layout.js';
import { byteTrie, layPath, pathTrie } from '../vocabulary/small-tries.js';
import { ROOT } from '../vocabulary/trie.js';
import type { Frames } from './frames.js';
import { PC, STATE, THREAD_SIZE, Threads } from './threads.js';
import { Walker } from './walker.js';

/** The words of a byte mask that hold UTF-8's continuation bytes, 0x80 to 0xbf. */
const CONTINUATION_WORD = 4;

const isZero = (word: number): boolean => word === 0;

/**
 * Finds the span of text that must come next, so that an engine can pass it through the model in one batch instead of
 * sampling it token by token. It walks a trie of single bytes for as long as exactly one of them is allowed.
 */
export class LookAhead {
  /** A bit for each byte that may follow the last span. */
  readonly followers: Uint32Array = new Uint32Array(8);
  private readonly frames: Frames;
  private readonly path = pathTrie(1);
  private readonly pathWalker: Walker;
  private readonly byteWalker: Walker;
  private readonly nextBytes = new Uint32Array(8);
  private readonly scratch: readonly Threads[];

  constructor(automaton: Automaton, frames: Frames) {
    this.frames = frames;
    this.pathWalker = new Walker(automaton, this.path, frames);
    this.byteWalker = new Walker(automaton, byteTrie(), frames);
    this.pathWalker.usual = this.byteWalker.usual = true;
    // Where only its bounds end a list or keep it going, the model must be asked. It may have meant another length.
    this.byteWalker.pastBounds = true;
    this.scratch = [new Threads(frames), new Threads(frames)];
  }

  /**
   * Writes the span to `out` and returns its length. The span never stops inside a character, nor inside a marker,
   * which the model may want as one token.
   */
  spell(from: Threads, acceptedTokens: number, out: Uint8Array): number {
    const top = this.frames.top;
    this.pathWalker.acceptedTokens = this.byteWalker.acceptedTokens = acceptedTokens;
    let whole = 0;
    for (let threads = from, length = 0; ; length++) {
      this.byteWalker.fill(threads, this.nextBytes);
      if (!this.isInsideCharacter() && !this.isInsideMarker(threads)) {
        whole = length;
        this.followers.set(this.nextBytes);
      }
      const byte = this.onlyByte();
      if (byte < 0 || this.byteWalker.complete || length === out.length) break;
      out[length] = byte;
      layPath(this.path, ROOT, out, length, length + 1);
      this.pathWalker.advance(threads, this.scratch[length & 1]);
      threads = this.scratch[length & 1];
    }
    this.frames.top = top;
    return whole;
  }

  /** Whether the text is complete, and only unusual whitespace could follow. */
  isOver(threads: Threads, acceptedTokens: number): boolean {
    this.byteWalker.acceptedTokens = acceptedTokens;
    this.byteWalker.fill(threads, this.nextBytes);
    return this.byteWalker.complete && this.nextBytes.every(isZero);
  }

  private onlyByte(): number {
    let byte = -1;
    for (let word = 0; word < this.nextBytes.length; word++) {
      const bits = this.nextBytes[word] | 0;
      if (bits === 0) continue;
      if (byte >= 0 || (bits & (bits - 1)) !== 0) return -1;
      byte = 32 * word + 31 - Math.clz32(bits);
    }
    return byte;
  }

  private isInsideCharacter(): boolean {
    return (this.nextBytes[CONTINUATION_WORD] | this.nextBytes[CONTINUATION_WORD + 1]) !== 0;
  }

  private isInsideMarker({ data, end }: Threads): boolean {
    for (let at = 0; at < end; at += THREAD_SIZE) {
      if (this.pathWalker.code[data[at + PC]] === Op.MARKER && data[at + STATE] > 0) return true;
    }
    return false;
  }
}
