/**
 * A thread is one way to read the text so far. A set of them lies in one Int32Array, with THREAD_SIZE numbers each:
 *
 *     PC  FRAME  STATE  LENGTH  PARTIAL  HASH  EARLIER
 *
 * PC is the address of the thread's instruction, and FRAME the top of its stack. The four registers from STATE on say
 * how far into that instruction it is, and are all 0 at its start. text-walker.ts and number-walker.ts say how they use
 * them.
 */
import type { Frames } from './frames.js';

export const PC = 0;
export const FRAME = 1;
/** The bytes of a literal that are read, or the state of a text or a number. */
export const STATE = 2;
export const LENGTH = 3;
export const PARTIAL = 4;
export const HASH = 5;
/** The thread before this one in its bucket, or NONE. Threads are hashed by address, to find equal ones quickly. */
const EARLIER = 6;
export const THREAD_SIZE = 7;

const FIRST_CAPACITY = 64;
/** A prime, so that instructions at even distances spread over all buckets. */
const BUCKETS = 1021;
const NONE = -1;

/**
 * A set of threads. Those that differ only in where they will return become one, so that nested unions do not multiply
 * them and none ever has to be dropped.
 */
export class Threads {
  data: Int32Array = new Int32Array(FIRST_CAPACITY * THREAD_SIZE);
  end = 0;
  private readonly frames: Frames;
  /** For each bucket of instructions, its latest thread. It is never cleared, so an entry may be left from an earlier set. */
  private readonly latest = new Int32Array(BUCKETS);

  constructor(frames: Frames) {
    this.frames = frames;
  }

  add(pc: number, frame: number, state: number, length: number, partial: number, hash: number): void {
    const { end, frames } = this;
    if (end === this.data.length) this.grow();
    const { data } = this;
    const bucket = pc % BUCKETS;
    const entry = this.latest[bucket];
    const latest = entry < end && data[entry + PC] % BUCKETS === bucket ? entry : NONE;
    for (let at = latest; at !== NONE; at = data[at + EARLIER]) {
      if (data[at + PC] !== pc || data[at + STATE] !== state || data[at + LENGTH] !== length) continue;
      if (data[at + PARTIAL] !== partial || data[at + HASH] !== hash || !frames.holdSame(data[at + FRAME], frame))
        continue;
      data[at + FRAME] = frames.join(data[at + FRAME], frame);
      return;
    }
    data[end + PC] = pc;
    data[end + FRAME] = frame;
    data[end + STATE] = state;
    data[end + LENGTH] = length;
    data[end + PARTIAL] = partial;
    data[end + HASH] = hash;
    data[end + EARLIER] = latest;
    this.latest[bucket] = end;
    this.end += THREAD_SIZE;
  }

  private grow(): void {
    const data = new Int32Array(2 * this.data.length);
    data.set(this.data);
    this.data = data;
  }
}
