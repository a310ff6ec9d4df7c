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

/** A quoted string as JavaScript, Python, Go or PHP would write it. */
function spellString(text, { strings }, random) {
  if (typeof strings === 'object') return strings.quote + text + strings.quote;
  const json = JSON.stringify(text);
  const single = `'${json.slice(1, -1).replace(/\\.|'/g, (part) => ({ '\\"': '"', "'": "\\'" })[part] ?? part)}'`;
  const escaping = (characters) =>
    json.replace(characters, (character) => {
      const inCase = pick(['toLowerCase', 'toUpperCase'], random);
      return character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')[inCase]()}`);
    });
  const own = strings === 'python' ? single : json.replaceAll('/', '\\/');
  return pick([json, own, escaping(/[^ -~]/gu), escaping(/[<>&'=]/g)], random);
}

/** A value in a syntax, with its keys in any order and a spelling drawn for each scalar. */
export function spellValue(value, syntax, random) {
  if (typeof value === 'number') return spellNumber(value, random);
  if (typeof value === 'string') return spellString(value, syntax, random);
  if (typeof value !== 'object' || value === null) {
    const python = { true: 'True', false: 'False', null: 'None' }[value];
    return syntax.keywords === 'json' ? String(value) : pick([String(value), python], random);
  }
  const comma = pick([',', ', '], random);
  if (Array.isArray(value)) return `[${value.map((item) => spellValue(item, syntax, random)).join(comma)}]`;
  const members = Object.entries(value).map(([key, member]) => {
    const isBare = syntax.bareKeys && /^\w([^:]*\w)?$/.test(key) && !/\p{Cc}/u.test(key) && random() < 0.8;
    return `${isBare ? key : spellString(key, syntax, random)}:${spellValue(member, syntax, random)}`;
  });
  return `{${(random() < 0.5 ? members : members.reverse()).join(comma)}}`;
}
