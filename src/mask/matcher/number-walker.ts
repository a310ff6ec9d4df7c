/**
 * Runs NUMBER instructions for a walker. The instruction's table knows a number as a sign, its significant digits and the
 * power of ten of the first of them (see schema/language/number-digits.ts). This file reads JSON's spelling into that
 * form, so every spelling of a number that fits is admitted. Any digits that the table still takes can be finished, since
 * an exponent can move the point to wherever they need it.
 *
 * Zeros at the end of the digits do not change the number, so two of the table's states are kept: `state`, after all
 * digits, and `settled`, after the last that is not zero. `state` is NO_STATE once only zeros can follow.
 */
import { LIMITS } from '../../limits.js';
import * as Op from '../instructions.js';
import { EDGE_SIZE, EDGES, POWER_ZERO, type TextTable, UNBOUNDED } from '../layout.js';
import { edgesEnd, NO_STATE, step } from '../text-step.js';
import { CHILDREN_END, childFrom, NODE_SIZE } from '../vocabulary/trie.js';
import type { Walk } from './walk.js';

const PLUS = 0x2b;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const NINE = 0x39;
const UPPER_E = 0x45;
const LOWER_E = 0x65;

// A thread keeps `settled`, `progress` and `power` in the registers that a text uses for its length, partial character
// and hash. `progress` is one of these phases, plus ONE_DIGIT for each significant digit or each digit of the exponent.
const AT_START = 0;
const AFTER_SIGN = 1;
const AFTER_LONE_ZERO = 2;
const IN_WHOLE = 3;
const AFTER_POINT = 4;
const IN_FRACTION = 5;
const AFTER_E = 6;
const IN_POSITIVE_EXPONENT = 7;
const IN_NEGATIVE_EXPONENT = 8;
const PHASE = 15;
const ONE_DIGIT = 16;

const EXPONENT_DIGITS = 3;

const follow = (states: Int32Array, state: number, symbol: number): number =>
  state === NO_STATE ? NO_STATE : step(states, state, symbol, 0, UNBOUNDED);

/** Whether the digits fit with some power from `first` to `last`. A state's powers are its last edges, if it has any. */
function takesPower(states: Int32Array, settled: number, first: number, last: number): boolean {
  for (
    let edge = edgesEnd(states, settled) - EDGE_SIZE;
    edge >= settled + EDGES && states[edge] > NINE;
    edge -= EDGE_SIZE
  )
    if (states[edge] <= POWER_ZERO + last && states[edge + 1] >= POWER_ZERO + first) return true;
  return false;
}

/** Whether an exponent that starts with these digits can bring `power` to one that fits. */
function canScale(states: Int32Array, settled: number, power: number, exponent: number, progress: number): boolean {
  const isNegative = (progress & PHASE) === IN_NEGATIVE_EXPONENT;
  for (let digits = progress >> 4, scale = 1; digits <= EXPONENT_DIGITS; digits++, scale *= 10) {
    const first = isNegative ? power - (exponent + 1) * scale + 1 : power + exponent * scale;
    if (takesPower(states, settled, first, first + scale - 1)) return true;
  }
  return false;
}

export class NumberWalker {
  private readonly walker: Walk;
  private readonly tables: readonly TextTable[];

  constructor(walker: Walk, tables: readonly TextTable[]) {
    this.walker = walker;
    this.tables = tables;
  }

  /**
   * `power` is that of the first significant digit, or before one is read, minus the zeros after the point. In the
   * exponent, `state` holds its value so far.
   */
  walk(pc: number, node: number, frame: number, state: number, settled: number, progress: number, power: number): void {
    const { code, trie } = this.walker;
    const { states } = this.tables[code[pc + Op.TABLE]];
    const phase = progress & PHASE;
    const isInExponent = phase >= AFTER_E;
    const scaled = !isInExponent ? power : phase === IN_NEGATIVE_EXPONENT ? power - state : power + state;
    const endsInDigit = isInExponent ? progress >= ONE_DIGIT : phase > AFTER_SIGN && phase !== AFTER_POINT;
    if (endsInDigit && takesPower(states, settled, scaled, scaled)) this.walker.run(code[pc + Op.NEXT], node, frame);

    const end = trie.nodes[node * NODE_SIZE + CHILDREN_END];
    for (let child = childFrom(trie, node, PLUS); child < end && trie.labels[child] <= LOWER_E; child++) {
      const byte = trie.labels[child];
      if (byte > NINE) {
        if (!endsInDigit || isInExponent) return;
        if ((byte === UPPER_E || byte === LOWER_E) && takesPower(states, settled, -POWER_ZERO, POWER_ZERO))
          this.advance(pc, child, frame, 0, settled, AFTER_E, power);
      } else if (isInExponent) this.readExponent(pc, child, frame, state, settled, progress, power);
      else if (byte >= ZERO) this.readDigit(pc, child, frame, state, settled, progress, power);
      else if (byte === POINT && endsInDigit && phase !== IN_FRACTION && progress >> 4 < LIMITS.digits)
        this.advance(pc, child, frame, state, settled, progress - phase + AFTER_POINT, power);
      else if (byte === MINUS && phase === AT_START) {
        const signed = follow(states, 0, MINUS);
        if (signed !== NO_STATE) this.advance(pc, child, frame, signed, signed, AFTER_SIGN, 0);
      }
    }
  }

  private readDigit(
    pc: number,
    node: number,
    frame: number,
    from: number,
    last: number,
    progress: number,
    power: number,
  ): void {
    const { code, trie } = this.walker;
    const { states } = this.tables[code[pc + Op.TABLE]];
    const byte = trie.labels[node];
    const phase = progress & PHASE;
    const count = progress >> 4;
    const state = phase === AT_START ? follow(states, 0, PLUS) : from;
    const settled = phase === AT_START ? state : last;
    const isFraction = phase >= AFTER_POINT;
    if (phase === AFTER_LONE_ZERO || settled === NO_STATE) return;
    if (count === 0 && byte === ZERO) {
      if (!isFraction) this.advance(pc, node, frame, state, settled, AFTER_LONE_ZERO, 0);
      else if (-power < code[pc + Op.NUMBER_LEADING_ZEROS])
        this.advance(pc, node, frame, state, settled, IN_FRACTION, power - 1);
      return;
    }
    // Past the limit on digits, only the zeros of a large round number may follow.
    const isPastLimit = count >= LIMITS.digits;
    if ((!isFraction && count >= code[pc + Op.NUMBER_WHOLE_DIGITS]) || (isPastLimit && isFraction)) return;
    const next = isPastLimit ? NO_STATE : follow(states, state, byte);
    if (next === NO_STATE && !(byte === ZERO && takesPower(states, settled, -POWER_ZERO, POWER_ZERO))) return;
    this.advance(
      pc,
      node,
      frame,
      next,
      byte === ZERO ? settled : next,
      (count + 1) * ONE_DIGIT + (isFraction ? IN_FRACTION : IN_WHOLE),
      !isFraction ? count : count === 0 ? power - 1 : power,
    );
  }

  private readExponent(
    pc: number,
    node: number,
    frame: number,
    soFar: number,
    settled: number,
    progress: number,
    power: number,
  ): void {
    const { code, trie } = this.walker;
    const byte = trie.labels[node];
    const isDigit = byte >= ZERO;
    if (!isDigit && (progress !== AFTER_E || (byte !== PLUS && byte !== MINUS))) return;
    const signed = progress !== AFTER_E ? progress : byte === MINUS ? IN_NEGATIVE_EXPONENT : IN_POSITIVE_EXPONENT;
    const next = isDigit ? signed + ONE_DIGIT : signed;
    const exponent = isDigit ? soFar * 10 + byte - ZERO : 0;
    if (canScale(this.tables[code[pc + Op.TABLE]].states, settled, power, exponent, next))
      this.advance(pc, node, frame, exponent, settled, next, power);
  }

  private advance(
    pc: number,
    node: number,
    frame: number,
    state: number,
    settled: number,
    progress: number,
    power: number,
  ): void {
    this.walker.reach(node, pc, frame, state, settled, progress, power);
    if (!this.walker.isLeaf(node)) this.walk(pc, node, frame, state, settled, progress, power);
  }
}
