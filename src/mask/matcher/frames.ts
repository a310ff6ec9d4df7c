/**
 * The machine's stacks. Each array or object that is being read has a frame, which counts its members, marks the keys
 * that it has seen and says where to return.
 *
 * All frames lie in one Int32Array, and a frame is named by its offset there:
 *
 *     PARENT  TEXTS  SIZE  HASH  RETURN_TO  DEPTH  COUNT  OWED_WRITTEN  SEEN_BITS …
 *
 * A frame never changes once it is made: a change makes a copy. So threads share the frames that they have in common,
 * and a walk takes back all that it did by resetting `top`. Threads that read the same value for different callers
 * share one frame too, which then returns to each of them. `collect` is a copying garbage collector, which now and then
 * moves the frames that are still in use to a spare array.
 */

export const PARENT = 0;
/** The root of a tree of the texts that must not come again (undeclared keys and unique items), or NO_TEXTS. */
const TEXTS = 1;
/** How many numbers the frame takes. */
const SIZE = 2;
/** The hashes of the frame's texts, combined. It stands for their tree when frames are compared. */
const HASH = 3;
export const RETURN_TO = 4;
/** In place of RETURN_TO: PARENT is a pair, a node whose two links are frames, and this frame returns as both do. */
export const TO_BOTH = -1;
export const PAIR_FIRST = 0;
export const PAIR_SECOND = 1;
export const DEPTH = 5;
/** How many members the array or object has so far. */
export const COUNT = 6;
/** How many of them were owed. */
export const OWED_WRITTEN = 7;
/** Where the words of seen bits start. There is a bit for each declared key or listed item. */
const SEEN_BITS = 8;

// A tree's node is a frame cut short after HASH, which is one text's. Its first two numbers lead to its children, so
// it is copied and collected like any frame. A hash's bits, lowest first, pick the way down.
const NODE_SIZE = HASH + 1;
const NO_TEXTS = 0;
/**
 * The top bit of a hash, set if the text's last character is no ASCII letter or digit. A frame has it if any of its
 * texts does. Few tokens close a string straight after a letter, so the matcher can often tell from this bit that none
 * of them would repeat a text.
 */
export const ENDS_IN_SYMBOL: number = 1 << 29;

/** The frame under every stack. It is its own parent. */
export const BASE_FRAME = 0;
const FIRST_CAPACITY = 2048;
/** In place of a frame's size once it has moved. Its new position then replaces its parent. */
const MOVED = -1;

export class Frames {
  data: Int32Array = new Int32Array(FIRST_CAPACITY);
  top = SEEN_BITS;
  private spare: Int32Array = new Int32Array(FIRST_CAPACITY);

  reset(): void {
    this.top = SEEN_BITS;
  }

  copyFrom({ data, top }: Frames): void {
    this.reset();
    this.allocate(top);
    for (let at = 0; at < top; at++) this.data[at] = data[at];
    this.top = top;
  }

  push(parent: number, returnTo: number, words: number): number {
    const frame = this.allocate(SEEN_BITS + words);
    const { data } = this;
    data[frame + PARENT] = parent;
    data[frame + TEXTS] = NO_TEXTS;
    data[frame + HASH] = 0;
    data[frame + RETURN_TO] = returnTo;
    data[frame + DEPTH] = data[parent + DEPTH] + 1;
    for (let at = frame + COUNT; at < this.top; at++) data[at] = 0;
    return frame;
  }

  /** The frame with one more member. */
  addMember(frame: number, owed: number, bit: number): number {
    const copy = this.copy(frame);
    const { data } = this;
    data[copy + COUNT]++;
    data[copy + OWED_WRITTEN] += owed;
    if (bit >= 0) data[copy + SEEN_BITS + (bit >>> 5)] |= 1 << bit;
    return copy;
  }

  hasSeen(frame: number, bit: number): boolean {
    return (this.data[frame + SEEN_BITS + (bit >>> 5)] & (1 << bit)) !== 0;
  }

  hasUnseen(frame: number, first: number, end: number): boolean {
    for (let bit = first; bit < end; bit = (bit | 31) + 1) {
      const unseen = ~this.data[frame + SEEN_BITS + (bit >>> 5)] >> bit;
      if (unseen !== 0) return bit + 31 - Math.clz32(unseen & -unseen) < end;
    }
    return false;
  }

  /** The frame with `hash` among its texts, or -1 if it is there already. A collision can only refuse a text. */
  remember(frame: number, hash: number): number {
    const copy = this.copy(frame);
    this.data[copy + HASH] = (this.data[frame + HASH] ^ (hash & ~ENDS_IN_SYMBOL)) | (hash & ENDS_IN_SYMBOL);
    let link = copy + TEXTS;
    for (let bits = hash; this.data[link] !== NO_TEXTS; bits >>>= 1) {
      const node = this.copy(this.data[link]);
      if (this.data[node + HASH] === hash) return -1;
      this.data[link] = node;
      link = node + (bits & 1);
    }
    const leaf = this.allocate(NODE_SIZE);
    const { data } = this;
    data[leaf + PARENT] = data[leaf + TEXTS] = NO_TEXTS;
    data[leaf + HASH] = hash;
    data[link] = leaf;
    return copy;
  }

  /** Whether the frame has a text that ends in a symbol, or with `orWord` any text. */
  hasText(frame: number, orWord: boolean): boolean {
    return orWord ? this.data[frame + TEXTS] !== NO_TEXTS : (this.data[frame + HASH] & ENDS_IN_SYMBOL) !== 0;
  }

  /** Whether two frames are equal, but for where they return. */
  holdSame(a: number, b: number): boolean {
    const { data } = this;
    if (a === b) return true;
    if (data[a + SIZE] !== data[b + SIZE] || data[a + HASH] !== data[b + HASH]) return false;
    for (let at = DEPTH; at < data[a + SIZE]; at++) if (data[a + at] !== data[b + at]) return false;
    return true;
  }

  /** Makes one frame of two that hold the same. It returns to the callers of both. */
  join(first: number, second: number): number {
    if (this.returnAlike(first, second)) return first;
    const pair = this.allocate(NODE_SIZE);
    const joined = this.copy(first);
    const { data } = this;
    data[pair + PAIR_FIRST] = first;
    data[pair + PAIR_SECOND] = second;
    data[joined + PARENT] = pair;
    data[joined + RETURN_TO] = TO_BOTH;
    return joined;
  }

  private returnAlike(first: number, second: number): boolean {
    const { data } = this;
    for (let a = first, b = second; a !== b; a = data[a + PARENT], b = data[b + PARENT]) {
      if (data[a + RETURN_TO] !== data[b + RETURN_TO] || !this.holdSame(a, b)) return false;
      if (data[a + RETURN_TO] === TO_BOTH) return data[a + PARENT] === data[b + PARENT];
    }
    return true;
  }

  /** Once half the space is used, drops the frames that no thread holds. The threads' frames are every `stride` numbers. */
  collect(threads: Int32Array, first: number, end: number, stride: number): void {
    if (this.top * 2 < this.data.length) return;
    const old = this.data;
    this.data = this.spare;
    this.spare = old;
    this.top = SEEN_BITS;
    for (let at = first; at < end; at += stride) threads[at] = this.move(threads[at]);
    for (let frame = SEEN_BITS; frame < this.top; frame += this.data[frame + SIZE]) {
      this.data[frame + PARENT] = this.move(this.data[frame + PARENT]);
      this.data[frame + TEXTS] = this.move(this.data[frame + TEXTS]);
    }
    if (this.top * 4 > this.data.length) this.grow();
  }

  private move(frame: number): number {
    const old = this.spare;
    if (frame === BASE_FRAME) return frame;
    if (old[frame + SIZE] !== MOVED) {
      const moved = this.top;
      for (let at = 0; at < old[frame + SIZE]; at++) this.data[this.top++] = old[frame + at];
      old[frame + SIZE] = MOVED;
      old[frame + PARENT] = moved;
    }
    return old[frame + PARENT];
  }

  private copy(frame: number): number {
    const size = this.data[frame + SIZE];
    const copy = this.allocate(size);
    const { data } = this;
    for (let at = 0; at < size; at++) data[copy + at] = data[frame + at];
    return copy;
  }

  private allocate(size: number): number {
    const frame = this.top;
    this.top += size;
    while (this.top > this.data.length) this.grow();
    this.data[frame + SIZE] = size;
    return frame;
  }

  private grow(): void {
    const data = new Int32Array(2 * this.data.length);
    data.set(this.data);
    this.data = data;
    this.spare = new Int32Array(data.length);
  }
}
