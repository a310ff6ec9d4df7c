/**
 * The numbers that fit a schema, apart from how they are spelt. `1500`, `1.5e3` and `0.15E+4` are one number: a sign,
 * the significant digits `15`, and the power of ten of the first digit, 3. The language here holds that triple, with the
 * power as one last character. The matcher reads the point, the zeros and the exponent itself, in mask/number-walker.ts.
 */
import { LIMITS } from '../../limits.js';
import { POWER_ZERO } from '../../mask/layout.js';
import { memoise } from '../memo.js';
import { commonStep, type Decimal, decimalOf, HELD_DIGITS } from '../numbers.js';
import { currentAllowance } from './allowance.js';
import { type Edge, explore, type Language } from './language.js';
import { codePointOf } from './ranges.js';

export interface NumberDigits {
  readonly language: Language;
  /** The most digits that may stand before the point, and the most zeros between the point and the first digit. */
  readonly wholeDigits: number;
  readonly leadingZeros: number;
}

/** The magnitudes that fit, for one sign. */
interface Side {
  readonly least: Decimal;
  readonly most: Decimal;
  readonly takesZero: boolean;
}

interface Digits {
  readonly side: Side;
  readonly count: number;
  /** How the digits so far compare with each bound's: -1, 0 or 1. */
  readonly toLeast: number;
  readonly toMost: number;
  /** The same for the greatest safe integer's, where a step makes that matter. */
  readonly toSafe: number;
  /** What is left when the digits so far, as a whole number, are divided by the step's digits. */
  readonly remainder: number;
}

const SAFE = decimalOf(Number.MAX_SAFE_INTEGER);
/** Digits that a spelling may have beyond what the bounds need, as in `470e-9` and `0.00000000`. */
const SPARE_WHOLE_DIGITS = 3;
const SPARE_ZEROS = 20;
const FEW_STATES = 1000;
const WORK_PER_STATE = 10;
const ZERO = codePointOf('0');

const recent = memoise<NumberDigits | undefined>(256);

/** The numbers from `min` to `max` that are multiples of each of `steps`, or undefined if that takes too many states. */
export function numberDigits(min: number, max: number, steps: readonly number[]): NumberDigits | undefined {
  // Steps share the allowance of the job's patterns. Once it is low, only those that take few states are masked.
  const allowance = currentAllowance();
  const isCostly = steps.length > 0 && commonStep(steps).modulus > 1;
  const limit = isCostly && allowance.compiling < LIMITS.patternWork / 2 ? FEW_STATES : LIMITS.languageStates;
  return recent(`${min} ${max} ${steps} ${limit}`, () => {
    const digits = build(min, max, steps, limit);
    if (isCostly && limit > FEW_STATES) allowance.compiling -= WORK_PER_STATE * (digits?.language.length ?? limit);
    return digits;
  });
}

function sideOf(least: number, most: number): Side {
  return {
    least: decimalOf(Math.max(least, Number.MIN_VALUE)),
    most: decimalOf(Math.min(most, Number.MAX_VALUE)),
    takesZero: least <= 0,
  };
}

function build(min: number, max: number, steps: readonly number[], limit: number): NumberDigits | undefined {
  const step = steps.length > 0 ? commonStep(steps) : undefined;
  const modulus = step?.modulus ?? 1;
  if (modulus > limit) return undefined;
  const sides = new Map<number, Side>();
  if (max >= 0 && min < Infinity) sides.set(codePointOf('+'), sideOf(min, max));
  if (min < 0 && max > -Infinity) sides.set(codePointOf('-'), sideOf(-max, -min));
  const [firstSide] = sides.values();

  /** The least power at which the digits are a multiple of the step. At any greater one they are too. */
  function leastPower(count: number, remainder: number): number {
    if (!step) return -Infinity;
    // A modulus within the limit has fewer than 14 factors of 2 or 5, so more zeros would not help.
    for (let zeros = 0, rest = remainder; zeros < 14; zeros++, rest = (rest * 10) % modulus)
      if (rest === 0) return step.place + zeros + count - 1;
    return Infinity;
  }

  function* edgesFrom(at: Digits): Generator<Edge<Digits | 'end'>> {
    const { side, count, toLeast, toMost } = at;
    const { least, most } = side;
    const highest = most.exponent - (toMost > 0 ? 1 : 0);
    if (least.exponent + (toLeast < 0 ? 1 : 0) <= highest && count < LIMITS.digits && canGrow(at, highest)) {
      for (let digit = count === 0 ? 1 : 0; digit <= 9; digit++) {
        const compare = (order: number, { digits }: Decimal) => order || Math.sign(digit - Number(digits[count] ?? 0));
        const mayBeSafe = modulus > 1 && count < SAFE.digits.length && most.exponent >= SAFE.exponent;
        const next = {
          side,
          count: count + 1,
          toLeast: compare(toLeast, least),
          toMost: compare(toMost, most),
          toSafe: mayBeSafe ? compare(at.toSafe, SAFE) : 0,
          remainder: count < SAFE.digits.length ? (at.remainder * 10 + digit) % modulus : 0,
        };
        yield [ZERO + digit, ZERO + digit, next];
      }
    }
    const isBelowLeast = toLeast < 0 || (toLeast === 0 && count < least.digits.length);
    const inRange = least.exponent + (isBelowLeast ? 1 : 0);
    const exact = Math.max(inRange, leastPower(count, at.remainder));
    // As in `isMultiple`, digits that a double may round must be a multiple whatever they are.
    const lowest = count <= HELD_DIGITS ? exact : Math.max(inRange, leastPower(count, 1 % modulus));
    const isSafe = count === SAFE.digits.length && at.toSafe <= 0 && exact <= SAFE.exponent && SAFE.exponent <= highest;
    if (isSafe && SAFE.exponent < lowest) yield [POWER_ZERO + SAFE.exponent, POWER_ZERO + SAFE.exponent, 'end'];
    // Zero has no digits, and is zero at any power.
    if (count === 0 && side.takesZero) yield [POWER_ZERO / 2, POWER_ZERO * 1.5, 'end'];
    else if (count > 0 && lowest <= highest) yield [POWER_ZERO + lowest, POWER_ZERO + highest, 'end'];
  }

  /** Whether one more digit would still stand at or above the step's last. */
  const canGrow = ({ count }: Digits, highest: number): boolean => !step || step.place + count <= highest;

  const language = explore<Digits | 'start' | 'end'>(
    {
      start: 'start',
      key(at) {
        if (typeof at === 'string') return at;
        const { side, count, toLeast, toMost, toSafe, remainder } = at;
        // Once the bounds' digits are used up, only a step makes the count matter.
        const counted = step ? count : Math.min(count, Math.max(side.least.digits.length, side.most.digits.length));
        const isMirrored = side !== firstSide && min !== -max;
        const orders = ((toLeast + 1) * 3 + toMost + 1) * 3 + toSafe + 1;
        return ((remainder * 64 + counted) * 27 + orders) * 2 + Number(isMirrored);
      },
      edges(at) {
        if (typeof at !== 'string') return edgesFrom(at);
        const start = { count: 0, toLeast: 0, toMost: 0, toSafe: 0, remainder: 0 };
        return at === 'end' ? [] : Array.from(sides, ([sign, side]) => [sign, sign, { side, ...start }]);
      },
      accepts: (at) => at === 'end',
    },
    limit,
  );
  const powers = [...sides.values()].flatMap(({ least, most }) =>
    most.digits ? [most.exponent, Math.max(least.exponent, step?.place ?? -Infinity)] : [],
  );
  return (
    language && {
      language,
      wholeDigits: Math.max(0, ...powers) + 1 + SPARE_WHOLE_DIGITS,
      leadingZeros: SPARE_ZEROS - Math.min(0, ...powers),
    }
  );
}
