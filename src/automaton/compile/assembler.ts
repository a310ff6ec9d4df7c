import { ToolmaskError } from '../../errors.js';
import * as Op from '../../mask/instructions.js';
import { type Automaton, RAW, type Slot, type TextTable, UNBOUNDED } from '../../mask/layout.js';
import type { Language } from '../../schema/language/language.js';
import type { NumberDigits } from '../../schema/language/number-digits.js';
import { getOrMake } from '../../schema/memo.js';
import { textTable } from './text-tables.js';

/** An instruction's position. Programs are written back to front: each piece is given the address that follows it. */
export type Address = number;

/** Text as its UTF-8 bytes, one to a character, as the matcher reads it. */
type Bytes = string;

export function bytesOf(text: string): Bytes {
  return /^[\0-\x7f]*$/.test(text)
    ? text
    : Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join('');
}

interface TextOptions {
  readonly quoting?: number;
  readonly min?: number;
  readonly max?: number;
  readonly distinct?: boolean;
  readonly tokenBudget?: number;
  readonly prose?: boolean;
  /** For raw text: the characters that can come straight after it. Without them, its masks are not kept. */
  readonly followers?: string;
}

export interface Branch {
  readonly text: string;
  readonly next: Address;
}

/** Writes the instructions of src/mask/layout.ts. */
export class Assembler {
  private code = new Int32Array(1024);
  private size = 0;
  private readonly texts = new Map<TextTable, number>();
  private readonly slots: Slot[] = [];

  emit(opcode: number, next: Address = 0, first = 0, second = 0, third = 0): Address {
    const at = this.reserve(Op.FIRST_OPERAND + 3);
    const { code } = this;
    code[at] = opcode;
    code[at + Op.NEXT] = next;
    code[at + Op.FIRST_OPERAND] = Math.min(first, UNBOUNDED);
    code[at + Op.FIRST_OPERAND + 1] = Math.min(second, UNBOUNDED);
    code[at + Op.FIRST_OPERAND + 2] = Math.min(third, UNBOUNDED);
    return at;
  }

  patch(instruction: Address, operand: number, value: number): void {
    this.code[instruction + operand] = value;
  }

  /** A loop: `body` is given the address of its own start. */
  loop(body: (start: Address) => Address): Address {
    const jump = this.emit(Op.FORK);
    const start = body(jump);
    this.patch(jump, Op.NEXT, start);
    return start;
  }

  fork(targets: readonly Address[]): Address {
    if (targets.length === 1) return targets[0];
    const at = this.withList(Op.FORK, targets[targets.length - 1], targets.length - 1);
    for (let index = 0; index < targets.length - 1; index++) this.code[at + Op.FORK_TARGETS + index] = targets[index];
    return at;
  }

  literal(bytes: Bytes, next: Address, opcode: typeof Op.LITERAL | typeof Op.MARKER = Op.LITERAL): Address {
    if (bytes === '') return next;
    const at = this.withList(opcode, next, bytes.length);
    for (let index = 0; index < bytes.length; index++)
      this.code[at + Op.LITERAL_BYTES + index] = bytes.charCodeAt(index);
    return at;
  }

  text(
    language: Language,
    next: Address,
    { quoting = RAW, min = 0, max = Infinity, distinct, tokenBudget = Infinity, prose, followers }: TextOptions = {},
  ): Address {
    const table = this.indexOf(textTable(language, quoting, followers));
    const at = this.emit(Op.TEXT, next, table, quoting, min);
    this.reserve(Op.TEXT_PROSE - Op.TEXT_MIN_LENGTH);
    this.patch(at, Op.TEXT_MAX_LENGTH, Math.min(max, UNBOUNDED));
    this.patch(at, Op.TEXT_DISTINCT, distinct ? 1 : 0);
    this.patch(at, Op.TEXT_TOKEN_BUDGET, Math.min(tokenBudget, UNBOUNDED));
    this.patch(at, Op.TEXT_PROSE, prose ? 1 : 0);
    return at;
  }

  /** Raw text of a language that is all ASCII. No byte under `leastNext` can follow it. */
  ascii(language: Language, next: Address, leastNext = 0): Address {
    return this.emit(Op.ASCII, next, this.indexOf(textTable(language, RAW)), leastNext);
  }

  number({ language, wholeDigits, leadingZeros }: NumberDigits, next: Address): Address {
    return this.emit(Op.NUMBER, next, this.indexOf(textTable(language, RAW)), wholeDigits, leadingZeros);
  }

  /** Whatever `any` starts, or when looking ahead only what `usual` does. */
  prefer(any: Address, usual: Address): Address {
    return any === usual ? any : this.emit(Op.PREFER, any, usual);
  }

  /** Any whitespace that `any` starts, or when looking ahead only `usual`. */
  gap(any: Address, usual: Bytes, next: Address): Address {
    return this.prefer(any, this.literal(usual, next));
  }

  /**
   * One of the branches, which are sorted and distinct. With `firstBit`, they stand for the seen bits from there on, and
   * a character is admitted only if a branch behind it is still unseen. `write` emits each stretch of characters.
   */
  trie(
    branches: readonly Branch[],
    firstBit?: number,
    write = (stretch: string, next: Address): Address => this.literal(bytesOf(stretch), next),
  ): Address {
    const below = (start: number, end: number, depth: number): Address => {
      const first = branches[start].text;
      const at = (branch: number, offset: number) => branches[branch].text.codePointAt(offset) ?? -1;
      let shared = end - start === 1 ? first.length : depth;
      while (shared < first.length && at(start, shared) === at(end - 1, shared))
        shared += at(start, shared) > 0xffff ? 2 : 1;
      const targets: Address[] = [];
      for (let from = start, to = start; end - start > 1 && from < end; from = to) {
        while (to < end && at(to, shared) === at(from, shared)) to++;
        targets.push(below(from, to, shared));
      }
      const stretch = write(first.slice(depth, shared), end - start === 1 ? branches[start].next : this.fork(targets));
      return firstBit === undefined ? stretch : this.emit(Op.IF_UNSEEN, stretch, firstBit + start, firstBit + end);
    };
    try {
      return below(0, branches.length, 0);
    } catch (cause) {
      // Only the stack can run out here.
      throw new ToolmaskError('limit-exceeded', 'Thousands of names each begin with the one before. Use fewer.', {
        cause,
      });
    }
  }

  /**
   * Marks what `write` emits as a slot. A thread rests at the instruction after the one that it has read, so the slot
   * gets an empty instruction before it, and `leave` makes one to end on.
   */
  slot(about: Omit<Slot, 'start' | 'end'>, write: (leave: (next: Address) => Address) => Address): Address {
    const start = this.size;
    const body = write((next) => this.emit(Op.FORK, next));
    this.slots.push({ ...about, start, end: this.size });
    return this.emit(Op.FORK, body);
  }

  finish(start: Address, openExcept?: readonly string[]): Automaton {
    return {
      open: openExcept !== undefined,
      openExcept: openExcept ?? [],
      code: this.code.slice(0, this.size),
      start,
      texts: [...this.texts.keys()],
      slots: this.slots,
    };
  }

  private indexOf(table: TextTable): number {
    return getOrMake(this.texts, table, () => this.texts.size);
  }

  private withList(opcode: number, next: Address, length: number): Address {
    const at = this.reserve(Op.FIRST_OPERAND + 1 + length);
    this.code[at] = opcode;
    this.code[at + Op.NEXT] = next;
    this.code[at + Op.FIRST_OPERAND] = length;
    return at;
  }

  private reserve(count: number): Address {
    const at = this.size;
    this.size += count;
    if (this.size > this.code.length) {
      const code = new Int32Array(2 * this.size);
      code.set(this.code);
      this.code = code;
    }
    return at;
  }
}

export const byText = (a: { text: string }, b: { text: string }): number => (a.text < b.text ? -1 : 1);
