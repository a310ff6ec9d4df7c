import { ToolmaskError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { childPointer } from '../../schema/json.js';

type Container = unknown[] | Record<string, unknown>;

interface Frame {
  readonly container: Container;
  /** Where the value being read will go. */
  key?: string | number;
  /** Where the last one went. */
  lastKey?: string | number;
  members: number;
}

/** A snapshot copies the open containers. Past this many members, snapshots thin out so that the work stays linear. */
const FREE_MEMBERS = 256;
const MEMBERS_PER_CHARACTER = 2;

const pointerOf = (frames: readonly Frame[]): string =>
  frames.reduce((parent, { key = '' }) => childPointer(parent, key), '');

/** A value that is being read. It knows where in the value the reader is, and gives snapshots of what there is. */
export class PartialValue {
  private readonly frames: Frame[] = [];
  private growing: string | undefined;
  private changed = false;
  private charactersSinceSnapshot = 0;

  open<Opened extends Container>(container: Opened): Opened {
    if (this.frames.length >= LIMITS.valueDepth) {
      throw new ToolmaskError('limit-exceeded', `The value is nested more than ${LIMITS.valueDepth} deep.`);
    }
    this.frames.push({ container, members: 0 });
    this.changed = true;
    return container;
  }

  /** Starts on a member of the innermost container. */
  enter(key: string | number): void {
    this.top.key = this.top.lastKey = key;
    if (Object.hasOwn(this.top.container, key)) throw this.fault('is given twice');
  }

  /** Finishes the member that was entered. Defining it, unlike assigning, makes `__proto__` an ordinary key. */
  put(value: unknown): void {
    const { container, key = '' } = this.top;
    if (Array.isArray(container)) container.push(value);
    else Object.defineProperty(container, key, { value, enumerable: true, writable: true, configurable: true });
    this.changed = true;
    this.growing = undefined;
    this.top.key = undefined;
    this.top.members++;
  }

  /** Takes up the last member again if it is finished. A value can seem over before it is, as `2,5` does at its comma. */
  reopen(): void {
    const frame = this.frames.at(-1);
    if (!frame || frame.key !== undefined) return;
    frame.key = frame.lastKey;
    if (Array.isArray(frame.container)) frame.container.pop();
  }

  close(): void {
    this.frames.pop();
  }

  /** Shows the start of the string that is being read. */
  grow(text: string): void {
    this.growing = (this.growing ?? '') + text;
    this.changed = true;
  }

  /** Where the value being read will go. */
  get pointer(): string {
    return pointerOf(this.frames);
  }

  /** Where the innermost array or object will go. */
  get containerPointer(): string {
    return pointerOf(this.frames.slice(0, -1));
  }

  /** An error about the value being read. */
  fault(problem: string): ToolmaskError {
    const { pointer } = this;
    return new ToolmaskError('invalid-input', `${pointer || 'The value'} ${problem}.`, { pointer });
  }

  /** The value so far, after `characters` more were read, unless there is nothing new to show yet. */
  snapshot(characters: number): unknown {
    this.charactersSinceSnapshot += characters;
    const members = this.frames.reduce((sum, frame) => sum + frame.members, 0);
    if (!this.changed || members > FREE_MEMBERS + MEMBERS_PER_CHARACTER * this.charactersSinceSnapshot)
      return undefined;
    this.changed = false;
    this.charactersSinceSnapshot = 0;
    return this.with(this.growing);
  }

  /** A copy of all so far, with `value` in the place of the one being read. */
  with(value: unknown): unknown {
    return this.frames.reduceRight<unknown>((inner, { container, key = '' }) => {
      if (Array.isArray(container)) return inner === undefined ? [...container] : [...container, inner];
      return inner === undefined ? { ...container } : { ...container, [key]: inner };
    }, value);
  }

  private get top(): Frame {
    return this.frames[this.frames.length - 1];
  }
}
