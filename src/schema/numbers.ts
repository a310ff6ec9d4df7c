/** Exact decimal arithmetic on the numbers that JSON spells. */

/** A number's magnitude as `d.ddd × 10 ** exponent`. `digits` has no zero at either end, and is empty for 0. */
export interface Decimal {
  readonly digits: string;
  readonly exponent: number;
}

/** Reads a number's text or, for a number, its shortest spelling. */
export function decimalOf(value: number | string): Decimal {
  const [mantissa, power = '0'] = String(value).replace(/^[-+]/, '').split(/e/i);
  const [whole, fraction = ''] = mantissa.split('.');
  const all = whole + fraction;
  const first = all.search(/[1-9]/);
  if (first < 0) return { digits: '', exponent: -Infinity };
  let end = all.length;
  while (all[end - 1] === '0') end--;
  return { digits: all.slice(first, end), exponent: Number(power) + whole.length - 1 - first };
}

/** The power of ten of a decimal's last digit. */
const lastPlace = ({ digits, exponent }: Decimal): number => exponent - digits.length + 1;

/** The decimal in units of `10 ** place`, which must be no larger than its last digit. */
const inUnits = (decimal: Decimal, place: number): bigint =>
  BigInt(decimal.digits) * 10n ** BigInt(lastPlace(decimal) - place);

/** A double holds every decimal of this many significant digits. It rounds longer ones, but for the safe integers. */
export const HELD_DIGITS = 15;

/**
 * Exact for the decimals as written: 0.07 is a multiple of 0.01, which division of doubles denies. The last digits of a
 * longer number may come from rounding, so it counts as a multiple only if it would be one whatever they were.
 */
export function isMultiple(value: number, step: number): boolean {
  if (value === 0) return true;
  const written = decimalOf(value);
  const isHeld = written.digits.length <= HELD_DIGITS || Number.isSafeInteger(value);
  const [a, b] = [isHeld ? written : { digits: '1', exponent: lastPlace(written) }, decimalOf(step)];
  const place = Math.min(lastPlace(a), lastPlace(b));
  return inUnits(a, place) % inUnits(b, place) === 0n;
}

/** The least number of which all the steps are factors, as `modulus × 10 ** place`. */
export function commonStep(steps: readonly number[]): { modulus: number; place: number } {
  const decimals = steps.map(decimalOf);
  const place = Math.min(...decimals.map(lastPlace));
  const gcd = (a: bigint, b: bigint): bigint => (b === 0n ? a : gcd(b, a % b));
  const multiple = decimalOf(
    String(decimals.map((step) => inUnits(step, place)).reduce((a, b) => (a * b) / gcd(a, b))),
  );
  return { modulus: Number(multiple.digits), place: place + lastPlace(multiple) };
}

/** The next double above or below `value`, which turns an exclusive bound into an inclusive one. */
export function nextDouble(value: number, direction: 1 | -1): number {
  if (value === 0) return direction * Number.MIN_VALUE;
  const double = Float64Array.of(value);
  new BigInt64Array(double.buffer)[0] += BigInt(direction * Math.sign(value));
  return double[0];
}

/** A number's value, or undefined if JavaScript cannot hold it: it overflows, vanishes, or loses a digit of its whole part. */
export function readNumber(text: string): number | undefined {
  const value = Number(text);
  if (!Number.isFinite(value)) return undefined;
  if (value !== 0 && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  const written = decimalOf(text);
  const isApproximate = value !== 0 && /e/i.test(text) && lastPlace(written) > 0;
  return isApproximate || written.digits === decimalOf(value).digits ? value : undefined;
}
