import { Environment } from '@huggingface/jinja';
import { capitalize, strip, title } from './methods.js';
import { repr, textOf, toJson } from './print.js';
import {
  type Args,
  compare,
  contains,
  equals,
  isAbsent,
  isDict,
  isList,
  isTrue,
  itemsOf,
  type Value,
  wrap,
} from './values.js';

type Test = (operand: Value, other: Value) => boolean;
type Filter = (
  operand: Value,
  args: Args,
  applyFilter: (operand: Value, name: string, args: Value[]) => Value,
) => unknown;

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

const TESTS = new Map<string, Test>([
  ...(new Environment().tests as unknown as Map<string, Test>),
  ...BINARY_TESTS,
  ['float', (operand) => operand.type === 'FloatValue'],
  ['iterable', isSequence],
  ['sequence', isSequence],
]);

export function passes(operand: Value, test: string, other: Value = wrap(undefined)): boolean {
  const run = TESTS.get(test);
  if (!run) throw new Error(`Unknown test: ${test}`);
  return run(operand, other);
}

/** Follows a dotted path such as `function.name`. With no path it is the item itself. */
function attributeOf(item: Value, path: Value): Value {
  if (isAbsent(path)) return item;
  const step = (owner: Value, name: string) =>
    wrap(isDict(owner) ? owner.value.get(name) : isList(owner) ? owner.value[Number(name)] : undefined);
  return textOf(path).split('.').reduce(step, item);
}

function selecting(wanted: boolean, byAttribute: boolean): Filter {
  return (operand, { positional }) => {
    const [path, test, other] = byAttribute ? positional : [wrap(undefined), ...positional];
    if (operand.type === 'StringValue') throw new Error('Cannot select from a string');
    return itemsOf(operand).filter((item) => {
      const subject = attributeOf(item, path);
      return (test ? passes(subject, textOf(test), other) : isTrue(subject)) === wanted;
    });
  };
}

const orDefault: Filter = (operand, args) =>
  (isTrue(args.get(1, 'boolean')) ? !isTrue(operand) : isAbsent(operand)) ? (args.positional[0] ?? '') : operand;

const lengthOf: Filter = (operand) => (operand.type === 'StringValue' ? operand.value : itemsOf(operand)).length;

const sortedBy = (operand: Value, path: Value) =>
  itemsOf(operand).toSorted((a, b) => compare(attributeOf(a, path), attributeOf(b, path)));

/** Python's `%` on a string, with its plain conversions. */
export function interpolate(text: string, values: Value[]): string {
  let next = 0;
  return text.replace(/%(.)/g, (field, letter: string) => {
    if (letter === '%') return letter;
    if (!'sd'.includes(letter)) throw new Error(`Cannot format with ${field}`);
    return letter === 's' ? stringOf(values[next++]) : String(Math.trunc(Number(values[next++].value)));
  });
}

/** Python's `str`. */
const stringOf = (operand: Value) => (operand.type === 'StringValue' ? operand.value : repr(operand));

/** The filters that the library lacks, or takes on fewer types than llama.cpp does. It keeps the rest. */
export const FILTERS = new Map<string, Filter>(
  Object.entries({
    tojson: toJson,
    string: stringOf,
    safe: stringOf,
    default: orDefault,
    d: orDefault,
    length: lengthOf,
    count: lengthOf,
    trim: (operand, args) => strip(stringOf(operand), args.get(0, 'chars')),
    capitalize: (operand) => capitalize(stringOf(operand)),
    title: (operand) => title(stringOf(operand)),
    list: (operand) => itemsOf(operand),
    first: (operand) => itemsOf(operand)[0],
    last: (operand) => itemsOf(operand).at(-1),
    min: (operand, args) => sortedBy(operand, args.get(1, 'attribute'))[0],
    max: (operand, args) => sortedBy(operand, args.get(1, 'attribute')).at(-1),
    sum: (operand, args) =>
      itemsOf(operand).reduce(
        (sum, item) => sum + Number(attributeOf(item, args.get(0, 'attribute')).value),
        Number(args.get(1, 'start').value ?? 0),
      ),
    wordcount: (operand) => stringOf(operand).match(/[\p{L}\p{N}_]+/gu)?.length ?? 0,
    truncate(operand, args) {
      const [text, length] = [stringOf(operand), Number(args.get(0, 'length').value ?? 255)];
      if (text.length <= length + Number(args.get(3, 'leeway').value ?? 5)) return text;
      const end = String(args.get(2, 'end').value ?? '...');
      const start = text.slice(0, length - end.length);
      return (isTrue(args.get(1, 'killwords')) ? start : start.replace(/ [^ ]*$/, '')) + end;
    },
    format: (operand, args) => interpolate(textOf(operand), args.positional),
    items: (operand) => (isAbsent(operand) ? [] : [...dictOf(operand, 'items')]),
    dictsort(operand, args) {
      const by = textOf(args.get(1, 'by')) === 'value' ? 1 : 0;
      const direction = isTrue(args.get(2, 'reverse')) ? -1 : 1;
      // Unlike Jinja's, llama.cpp's order is always sensitive to case.
      return [...dictOf(operand, 'dictsort')].sort((a, b) => direction * compare(wrap(a[by]), wrap(b[by])));
    },
    join: (operand, args) =>
      itemsOf(operand)
        .map((item) => textOf(attributeOf(item, args.get(1, 'attribute'))))
        .join(textOf(args.get(0, 'd'))),
    map: (operand, args, applyFilter) =>
      itemsOf(operand).map((item) => {
        if (args.positional.length > 0) return applyFilter(item, textOf(args.get(0)), args.positional.slice(1));
        const found = attributeOf(item, args.get(0, 'attribute'));
        return found.type === 'UndefinedValue' ? args.get(0, 'default') : found;
      }),
    select: selecting(true, false),
    reject: selecting(false, false),
    selectattr: selecting(true, true),
    rejectattr: selecting(false, true),
    // The parser writes a test that has an argument as this filter.
    is: (operand, args) => passes(operand, textOf(args.get(0)), args.get(2)) === isTrue(args.get(1)),
  } satisfies Record<string, Filter>),
);

function dictOf(operand: Value, filter: string) {
  if (isDict(operand)) return operand.value;
  throw new Error(`Cannot apply filter "${filter}" to type: ${operand.type}`);
}

/** The library's filters that take only a string or a list, and what llama.cpp makes of other operands. */
export function coerceOperand(filter: string, operand: Value): Value {
  if (['upper', 'lower', 'replace', 'indent'].includes(filter)) return wrap(stringOf(operand));
  return isAbsent(operand) && ['sort', 'unique', 'reverse'].includes(filter) ? wrap([]) : operand;
}
