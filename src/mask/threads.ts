import { LIMITS } from '../limits.js';
import type { Frames } from './frames.js';

// A thread is one way to read the text so far. All but the first two numbers are 0 at the start of an instruction.
export const PC = 0;
export const FRAME = 1;
/** The bytes of a literal that are read, or the state of a text. */
export const STATE = 2;
export const LENGTH = 3;
export const PARTIAL = 4;
export const HASH = 5;
export const THREAD_SIZE = 6;

const FIRST_CAPACITY = 64;

/** A set of threads. Equal ones merge, and past the limit later ones drop, which can refuse a text but never admit one. */
export class Threads {
  data: Int32Array = new Int32Array(FIRST_CAPACITY * THREAD_SIZE);
  end = 0;
  private readonly frames: Frames;

  constructor(frames: Frames) {
    this.frames = frames;
  }

  add(pc: number, frame: number, state: number, length: number, partial: number, hash: number): void {
    const { end } = this;
    if (end === LIMITS.liveBranches * THREAD_SIZE) return;
    if (end === this.data.length) this.grow();
    const { data } = this;
    for (let at = 0; at < end; at += THREAD_SIZE) {
      if (data[at + PC] !== pc || data[at + STATE] !== state || data[at + LENGTH] !== length) continue;
      if (data[at + PARTIAL] === partial && data[at + HASH] === hash && this.frames.areEqual(data[at + FRAME], frame))
        return;
    }
    data[end + PC] = pc;
    data[end + FRAME] = frame;
    data[end + STATE] = state;
    data[end + LENGTH] = length;
    data[end + PARTIAL] = partial;
    data[end + HASH] = hash;
    this.end += THREAD_SIZE;
  }

  private grow(): void {
    const data = new Int32Array(2 * this.data.length);
    data.set(this.data);
    this.data = data;
  }
}
