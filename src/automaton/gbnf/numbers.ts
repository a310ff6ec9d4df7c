/**
 * A grammar cannot count as the matcher does, so it needs an automaton over a number's very characters. To keep that
 * small, it has only the usual spellings.
 */
import { LIMITS } from '../../limits.js';
import { type Edge, explore, type Language, type Machine } from '../../schema/language/language.js';
import { codePointOf } from '../../schema/language/ranges.js';
import { getOrMake, memoise } from '../../schema/memo.js';
import { commonStep, type Decimal, decimalOf } from '../../schema/numbers.js';

/** Enough digits for any double. */
const DIGITS = 17;
/** Any decimal of this many digits survives a trip through a double. */
const EXACT_DIGITS = 15;
/** Zeros between the point and the first digit. Smaller numbers take an exponent. */
const LEADING_ZEROS = 20;
const SAFE = /* @__PURE__ */ decimalOf(Number.MAX_SAFE_INTEGER);
const SYMBOLS = '+-.0123456789Ee';

/** How the digits so far compare with a bound's: below, level or above. */
type Order = -1 | 0 | 1;

/** The digits of a number up to its exponent. */
interface Mantissa {
  readonly phase: 'start' | 'signed' | 'whole' | 'point' | 'fraction';
  readonly negative: boolean;
  /** Significant digits. */
  readonly count: number;
  /** The power of ten of the first of them, once it is written. */
  readonly exponent: number;
  /** Digits after the point. */
  readonly places: number;
  readonly toLeast: Order;
  readonly toMost: Order;
  readonly toSafe: Order;
  /** For a step: the zeros at the end that it calls for, and the remainder of the digits before them. */
  readonly zeros: number;
  readonly remainder: number;
}

/** The spellings of an exponent are few, so its state is simply what may still be written. */
type Exponent = readonly string[];

/** A step of `modulus × 10 ** (zeros - places)`. */
interface DecimalStep {
  readonly modulus: number;
  readonly zeros: number;
  readonly places: number;
}

const recent = /* @__PURE__ */ memoise<Language | undefined>(256);

/**
 * The ways to write a number from `min` to `max` that is a multiple of each of `steps`, or undefined if the steps take
 * too many states. Whole parts are safe integers. Only a number without steps may take an exponent, after one digit.
 */
export function numberSpellings(min: number, max: number, steps: readonly number[]): Language | undefined {
  return recent(`${min} ${max} ${steps}`, () => {
    const step = steps.length > 0 ? stepOf(steps) : undefined;
    return step && step.modulus > LIMITS.languageStates ? undefined : explore(new NumberMachine(min, max, step));
  });
}

function stepOf(steps: readonly number[]): DecimalStep {
  const { modulus, place } = commonStep(steps);
  return { modulus, zeros: Math.max(place, 0), places: Math.max(-place, 0) };
}

class NumberMachine implements Machine<Mantissa | Exponent> {
  readonly start: Mantissa = {
    phase: 'start',
    negative: false,
    count: 0,
    exponent: 0,
    places: 0,
    toLeast: 0,
    toMost: 0,
    toSafe: 0,
    zeros: 0,
    remainder: 0,
  };
  /** The least and the greatest magnitude, for each sign that has any. */
  private readonly positive?: [Decimal, Decimal];
  private readonly negative?: [Decimal, Decimal];
  private readonly isSymmetric: boolean;
  private readonly step: DecimalStep | undefined;
  private readonly exponents = new Map<string, Exponent>();

  constructor(min: number, max: number, step: DecimalStep | undefined) {
    const between = (least: number, most: number): [Decimal, Decimal] => [
      decimalOf(Math.max(least, 0)),
      decimalOf(Math.min(most, Number.MAX_VALUE)),
    ];
    if (min <= max && max >= 0 && min < Infinity) this.positive = between(min, max);
    if (min <= max && min < 0 && max > -Infinity) this.negative = between(-max, -min);
    this.isSymmetric = min === -max;
    this.step = step;
  }

  key(at: Mantissa | Exponent): string {
    if (!('phase' in at)) return `e${at}`;
    // Past the point, all that matters of the exponent is how it compares with the bounds', and whether it is 0.
    const [least, most] = this.bounds(at) ?? [];
    const settled = least && most && at.count > 0 && at.phase !== 'whole' && at.exponent !== 0;
    const size = settled
      ? `${at.exponent === least.exponent ? at.toLeast : at.exponent > least.exponent} ${at.exponent === most.exponent ? at.toMost : at.exponent > most.exponent}`
      : `${at.exponent} ${at.toLeast} ${at.toMost} ${at.toSafe}`;
    return `${at.phase} ${at.negative && !this.isSymmetric} ${at.count} ${size} ${this.step || at.count === 0 ? at.places : ''} ${at.zeros} ${at.remainder}`;
  }

  *edges(at: Mantissa | Exponent): Generator<Edge<Mantissa | Exponent>> {
    for (const symbol of SYMBOLS) {
      const next =
        'phase' in at ? this.read(at, symbol) : at.filter((rest) => rest[0] === symbol).map((rest) => rest.slice(1));
      if (next && ('phase' in next || next.length > 0)) yield [codePointOf(symbol), codePointOf(symbol), next];
    }
  }

  accepts(at: Mantissa | Exponent): boolean {
    if (!('phase' in at)) return at.includes('');
    if (at.phase !== 'whole' && at.phase !== 'fraction') return false;
    if (at.count === 0) return this.bounds(at)?.[0].digits === '';
    const [lowest, highest] = this.exponentRange(at);
    if (at.exponent < lowest || at.exponent > highest) return false;
    if (!this.step) return true;
    let { remainder } = at;
    for (let place = at.places; place < this.step.places; place++) remainder = (remainder * 10) % this.step.modulus;
    return remainder === 0 && at.zeros === this.step.zeros;
  }

  private bounds({ negative }: Mantissa): [Decimal, Decimal] | undefined {
    return negative ? this.negative : this.positive;
  }

  /** The exponents with which the digits so far lie within the bounds. */
  private exponentRange(at: Mantissa): [number, number] {
    const [least, most] = this.bounds(at) as [Decimal, Decimal];
    const isBelowLeast = at.toLeast < 0 || (at.toLeast === 0 && at.count < least.digits.length);
    return [least.exponent + (isBelowLeast ? 1 : 0), most.exponent - (at.toMost > 0 ? 1 : 0)];
  }

  private read(at: Mantissa, symbol: string): Mantissa | Exponent | undefined {
    if (symbol === '-') return at.phase === 'start' ? { ...at, phase: 'signed', negative: true } : undefined;
    if (symbol === '+' || !this.bounds(at)) return undefined;
    if (symbol === '.') {
      // A fraction could round the greatest safe integer up.
      const isGreatest = at.exponent === SAFE.exponent && at.toSafe === 0;
      return at.phase === 'whole' && this.step?.places !== 0 && !isGreatest ? { ...at, phase: 'point' } : undefined;
    }
    if (symbol !== 'e' && symbol !== 'E') return this.readDigit(at, Number(symbol));
    const isNormal = (at.phase === 'whole' || at.phase === 'fraction') && at.count > 0 && at.exponent === 0;
    return isNormal && !this.step ? this.exponentsOf(at) : undefined;
  }

  private readDigit(at: Mantissa, digit: number): Mantissa | undefined {
    const { step } = this;
    const [least, most] = this.bounds(at) as [Decimal, Decimal];
    const isFraction = at.phase === 'point' || at.phase === 'fraction';
    const phase = isFraction ? 'fraction' : 'whole';
    const places = isFraction ? at.places + 1 : 0;
    if ((at.phase === 'whole' && at.count === 0) || places > (step?.places ?? Infinity)) return undefined;
    if (digit === 0 && at.count === 0)
      return places > Math.max(LEADING_ZEROS, step?.places ?? 0) ? undefined : { ...at, phase, places };

    const compare = (order: Order, { digits }: Decimal): Order =>
      order || (Math.sign(digit - Number(digits[at.count] ?? 0)) as Order);
    const count = at.count + 1;
    const exponent = !isFraction ? at.count : at.count === 0 ? -places : at.exponent;
    const isShort = step && (isFraction || step.modulus > 1);
    const toSafe = isFraction || isShort || most.exponent < SAFE.exponent ? 0 : compare(at.toSafe, SAFE);
    if (count > (isShort ? EXACT_DIGITS : DIGITS)) return undefined;
    if (
      !isFraction &&
      (exponent > Math.max(Math.min(SAFE.exponent, most.exponent), 0) || (exponent === SAFE.exponent && toSafe > 0))
    )
      return undefined;

    let { zeros, remainder } = at;
    if (step && digit === 0 && zeros < step.zeros) zeros++;
    else if (step) {
      for (; digit !== 0 && zeros > 0; zeros--) remainder = (remainder * 10) % step.modulus;
      remainder = (remainder * 10 + digit) % step.modulus;
    }
    // A bound with a far larger exponent matters only to a number that may yet take one.
    const toMost = most.exponent > SAFE.exponent && (step || exponent !== 0) ? 0 : compare(at.toMost, most);
    return {
      ...at,
      phase,
      places,
      count,
      exponent,
      toLeast: compare(at.toLeast, least),
      toMost,
      toSafe,
      zeros,
      remainder,
    };
  }

  private exponentsOf(at: Mantissa): Exponent {
    const [lowest, highest] = this.exponentRange(at);
    const isLong = at.count > EXACT_DIGITS;
    return getOrMake(this.exponents, `${lowest} ${highest} ${isLong}`, () => {
      const spellings: string[] = [];
      // From 5e-324 down, a number vanishes.
      for (let power = Math.max(lowest, -323); power <= highest; power++) {
        // These would spell out every digit of an integer that a double may round.
        if (isLong && power >= SAFE.exponent && power < DIGITS) continue;
        for (const digits of new Set([`${Math.abs(power)}`, `${Math.abs(power)}`.padStart(2, '0')])) {
          spellings.push(...(power < 0 ? ['-'] : ['', '+']).map((sign) => sign + digits));
        }
      }
      return spellings.sort();
    });
  }
}
