/** Python's operators, subscripts and slices, on values that have been evaluated already. */
import { interpolate } from './filters.js';
import { methodOf } from './methods.js';
import { textOf } from './print.js';
import { BINARY_TESTS, passes } from './tests.js';
import { asNumber, isAbsent, isDict, isList, isNumber, isTrue, keyOf, numeric, type Value, wrap } from './values.js';

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '//': (a, b) => Math.floor(a / b),
  // The remainder has the divisor's sign, where JavaScript gives it the dividend's.
  '%': (a, b) => (a % b && a < 0 !== b < 0 ? (a % b) + b : a % b),
  '**'(a, b) {
    if (Number.isFinite(a ** b)) return a ** b;
    throw new Error(`${a} ** ${b} is not a finite number`);
  },
};

/** Any binary operator but `and` and `or`, which may leave their second operand unevaluated. */
export function applyBinary(left: Value, operator: string, right: Value): Value {
  if (operator === 'not in') return wrap(!passes(left, 'in', right));
  if (BINARY_TESTS.has(operator)) return wrap(passes(left, operator, right));
  if (operator === '%' && left.type === 'StringValue') {
    return wrap(interpolate(left.value, right.type === 'TupleValue' ? right.value : [right]));
  }
  const [text, other] = left.type === 'StringValue' ? [left, right] : [right, left];
  if (operator === '~' || (operator === '+' && text.type === 'StringValue')) return wrap(textOf(left) + textOf(right));
  if (operator === '*' && text.type === 'StringValue' && other.type === 'IntegerValue') {
    return wrap(text.value.repeat(Math.max(other.value, 0)));
  }
  if (operator === '+' && isList(left) && isList(right)) return wrap(left.value.concat(right.value));

  const [a, b] = [asNumber(left), asNumber(right)];
  if (!isNumber(a) || !isNumber(b)) throw new Error(`Cannot apply ${operator} to ${left.type} and ${right.type}`);
  const divides = operator === '/' || (operator === '**' && b.value < 0);
  return numeric(ARITHMETIC[operator](a.value, b.value), divides || [a.type, b.type].includes('FloatValue'));
}

export function applyUnary(operator: string, operand: Value): Value {
  if (operator === 'not') return wrap(!isTrue(operand));
  const number = asNumber(operand);
  if (!isNumber(number)) throw new Error(`Cannot apply ${operator} to ${operand.type}`);
  return numeric(operator === '-' ? -number.value : number.value, number.type === 'FloatValue');
}

/** In Jinja `schema.items` is the method, and `schema['items']` the entry. Each falls back on the other. */
export function memberOf(owner: Value, key: Value, isDotted: boolean): Value {
  if (isAbsent(key)) return wrap(undefined);
  const entry = isDict(owner) ? owner.value.get(keyOf(key)) : undefined;
  const found = (isDotted ? undefined : entry) ?? methodOf(owner, textOf(key)) ?? entry;
  if (found || isDict(owner) || isAbsent(owner)) return wrap(found);
  const sequence = isList(owner) || owner.type === 'StringValue' ? owner.value : undefined;
  if (key.type === 'StringValue') return wrap(key.value === 'length' ? sequence?.length : undefined);
  if (sequence !== undefined && key.type === 'IntegerValue') return wrap(sequence.at(key.value));
  throw new Error(`Cannot look up ${key.type} in ${owner.type}`);
}

/** `owner[start:stop:step]`. A bound that was left out is undefined. */
export function sliceOf(owner: Value, bounds: Value[]): Value {
  if (!isList(owner) && owner.type !== 'StringValue') throw new Error(`Cannot slice ${owner.type}`);
  const items: unknown[] = [...owner.value];
  const [start, stop, step = 1] = bounds.map((bound) => {
    if (bound.type === 'IntegerValue' || bound.type === 'UndefinedValue') return bound.value;
    throw new Error(`Cannot slice at ${bound.type}`);
  });
  // A backward slice is a forward one of the reversed items, among which index `i` has become `-i - 1`.
  const mirrored = (index?: number) => (index === undefined ? index : -index - 1);
  const stretch = step < 0 ? items.reverse().slice(mirrored(start), mirrored(stop)) : items.slice(start, stop);
  const kept = stretch.filter((_, index) => index % step === 0);
  return wrap(isList(owner) ? kept : kept.join(''));
}
