import { decimalOf } from '../../schema/numbers.js';

export const pick = (choices, random) => choices[Math.floor(random() * choices.length)];

/** `digits` with the point placed so that the first has this power of ten. */
function placed(digits, power) {
  if (power < 0) return `0.${'0'.repeat(-power - 1)}${digits}`;
  const whole = digits.slice(0, power + 1).padEnd(power + 1, '0');
  return digits.length > power + 1 ? `${whole}.${digits.slice(power + 1)}` : whole;
}

/** One of the ways in which models write a number: plain, padded with zeros, or in scientific or engineering form. */
export function spellNumber(value, random) {
  if (value === 0) return pick(['0', '0.0', '0.00', '0e0'], random);
  const { digits, exponent } = decimalOf(value);
  const plain = Math.abs(exponent) < 30 ? [exponent, exponent] : [];
  const power = pick([...plain, 0, 0, -1, ((exponent % 3) + 3) % 3], random);
  const mantissa = placed(digits, power);
  const zeros = pick(['', '', '0', '00'], random);
  const padded = mantissa + (zeros && !mantissa.includes('.') ? '.' : '') + zeros;
  const shift = exponent - power;
  const sign = shift < 0 ? '-' : pick(['', '+'], random);
  const scale = pick(['e', 'E'], random) + sign + String(Math.abs(shift)).padStart(pick([1, 2], random), '0');
  return (value < 0 ? '-' : '') + padded + (shift === 0 ? '' : scale);
}
