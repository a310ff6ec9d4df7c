/** What can follow `is` in a template. */
import { compare, contains, equals, isList, isNumber, type Value, wrap } from './values.js';

type Test = (operand: Value, other: Value) => boolean;

const isSequence = (operand: Value) => isList(operand) || ['StringValue', 'UndefinedValue'].includes(operand.type);

/** The tests that compare with a second value. Those named by a symbol are the operators too. */
const COMPARISONS: [names: string, test: Test][] = [
  ['== eq equalto', equals],
  ['sameas', (a, b) => a.type === b.type && a.value === b.value],
  ['!= ne', (a, b) => !equals(a, b)],
  ['< lt lessthan', (a, b) => compare(a, b) < 0],
  ['<= le', (a, b) => compare(a, b) <= 0],
  ['> gt greaterthan', (a, b) => compare(a, b) > 0],
  ['>= ge', (a, b) => compare(a, b) >= 0],
  ['in', (a, b) => contains(b, a)],
  ['divisibleby', (a, b) => Number(a.value) % Number(b.value) === 0],
];

export const BINARY_TESTS = new Map(
  COMPARISONS.flatMap(([names, test]) => names.split(' ').map((name) => [name, test] as const)),
);

const isOfType =
  (type: Value['type']): Test =>
  (operand) =>
    operand.type === type;

function isOdd(operand: Value): boolean {
  if (operand.type !== 'IntegerValue') throw new Error(`Cannot tell whether ${operand.type} is odd`);
  return operand.value % 2 !== 0;
}

const TESTS = new Map<string, Test>([
  ...BINARY_TESTS,
  ...Object.entries<Test>({
    defined: ({ type }) => type !== 'UndefinedValue',
    undefined: isOfType('UndefinedValue'),
    none: isOfType('NullValue'),
    boolean: isOfType('BooleanValue'),
    integer: isOfType('IntegerValue'),
    float: isOfType('FloatValue'),
    string: isOfType('StringValue'),
    mapping: isOfType('ObjectValue'),
    callable: isOfType('FunctionValue'),
    number: isNumber,
    iterable: isSequence,
    sequence: isSequence,
    true: ({ value }) => value === true,
    false: ({ value }) => value === false,
    odd: isOdd,
    even: (operand) => !isOdd(operand),
    lower: ({ value }) => typeof value === 'string' && value === value.toLowerCase(),
    upper: ({ value }) => typeof value === 'string' && value === value.toUpperCase(),
  }),
]);

export function passes(operand: Value, test: string, other: Value = wrap(undefined)): boolean {
  const run = TESTS.get(test);
  if (!run) throw new Error(`Unknown test: ${test}`);
  return run(operand, other);
}
