/**
 * The assembler writes the instructions of mask/instructions.ts into one growing array.
 *
 * Every instruction holds the address of the one that follows it, so a program is written back to front. Each method
 * takes the address at which to go on, and returns the address of what it wrote. `literal('[', value(literal(']',
 * next)))` thus reads in the order of the text, and needs no labels. Only a jump to something that is not written yet,
 * as in a loop or a recursive call, is patched afterwards.
 */
import { ToolmaskError } from '../../errors.js';
import * as Op from '../../mask/instructions.js';
import { type Automaton, RAW, type Slot, type TextTable, UNBOUNDED } from '../../mask/layout.js';
import type { Language } from '../../schema/language/language.js';
import type { NumberDigits } from '../../schema/language/number-digits.js';
import { getOrMake } from '../../schema/memo.js';
import { textTable } from './text-tables.js';

/** An instruction's position in the program. */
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

export class Assembler {
  private code = new Int32Array(1024);
  private size = 0;
  private readonly texts = new Map<TextTable, number>();
  private readonly slots: Slot[] = [];

  /** Writes an instruction with up to three operands, in the order in which instructions.ts lists them. */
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

  /** Writes a loop. `body` is given an address that leads back to its own start. */
  loop(body: (start: Address) => Address): Address {
    const jump = this.emit(Op.FORK);
    const start = body(jump);
    this.patch(jump, Op.NEXT, start);
    return start;
  }

  /** Goes on at every one of the targets. */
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

  /** Goes on at `any`, which takes every spelling. A look ahead goes on at `usual` instead. */
  prefer(any: Address, usual: Address): Address {
    return any === usual ? any : this.emit(Op.PREFER, any, usual);
  }

  /** Goes on at `any`, which takes whitespace. A look ahead reads the `usual` whitespace instead. */
  gap(any: Address, usual: Bytes, next: Address): Address {
    return this.prefer(any, this.literal(usual, next));
  }

  /**
   * Reads one of the branches' texts, which must be sorted and distinct. Texts that start alike share those
   * instructions. With `firstBit`, the branches stand for the seen bits from there on, and a character is admitted only
   * if some branch behind it is still unseen. `write` emits each stretch of characters.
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
   * Marks what `write` emits as a slot, which is known by its range of addresses. A thread rests at the instruction
   * after the one that it has read. So the slot is entered by a jump that lies outside the range, where a thread rests
   * before the scalar, and `leave` makes a jump inside the range, where it rests just after it.
   */
  slot(about: Omit<Slot, 'start' | 'end'>, write: (leave: (next: Address) => Address) => Address): Address {
    const start = this.size;
    const body = write((next) => this.emit(Op.FORK, next));
    this.slots.push({ ...about, start, end: this.size });
    return this.emit(Op.FORK, body);
  }

  /** With `openExcept`, the automaton is open, and lets every other control token pass. */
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

  /**
   * Writes the head of an instruction whose operands are a count and that many numbers, as LITERAL's and FORK's are.
   */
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
