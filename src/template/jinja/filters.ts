import { DICT_METHODS, STRING_METHODS, strip } from './methods.js';
import { repr, textOf, toJson } from './print.js';
import { passes } from './tests.js';
import {
  type Args,
  asNumber,
  compare,
  isAbsent,
  isDict,
  isList,
  isNumber,
  isTrue,
  itemsOf,
  numeric,
  type Value,
  wrap,
} from './values.js';

type Filter = (
  operand: Value,
  args: Args,
  applyFilter: (operand: Value, name: string, args: Value[]) => Value,
) => unknown;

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

/** Filters that do what the method of their name does: these on any value's text, and the next on a dict. */
const onText = (name: string): [string, Filter] => [
  name,
  (operand, args) => STRING_METHODS[name](stringOf(operand), args),
];
const onDict = (name: string): [string, Filter] => [
  name,
  (operand, args) => DICT_METHODS[name](dictOf(operand, name), args),
];

/** `int` and `float`. A string that is no number gives the default. */
function toNumber(name: 'int' | 'float'): Filter {
  const isFloat = name === 'float';
  return (operand, args) => {
    const { value } = asNumber(operand);
    const parsed = typeof value !== 'string' ? value : isFloat ? Number.parseFloat(value) : Number.parseInt(value, 10);
    if (typeof parsed !== 'number') throw misapplied(name, operand);
    if (!Number.isNaN(parsed)) return numeric(isFloat ? parsed : Math.trunc(parsed) + 0, isFloat);
    return args.positional[0] ?? args.named.get('default') ?? numeric(0, isFloat);
  };
}

/** Strings are compared without their case, unless `case_sensitive` is set. */
function sort(operand: Value, args: Args): Value[] {
  const direction = isTrue(args.get(0, 'reverse')) ? -1 : 1;
  const sortKey = (item: Value): Value => {
    const key = asNumber(attributeOf(item, args.get(2, 'attribute')));
    return key.type === 'StringValue' && !isTrue(args.get(1, 'case_sensitive')) ? wrap(key.value.toLowerCase()) : key;
  };
  return listOf(operand, 'sort').toSorted((first, second) => {
    const [a, b] = [sortKey(first), sortKey(second)];
    return isAbsent(a) && a.type === b.type ? 0 : direction * compare(a, b);
  });
}

function unique(operand: Value, args: Args): Value[] {
  const seen = new Set<unknown>();
  return listOf(operand, 'unique').filter((item) => {
    const { value } = attributeOf(item, args.get(1, 'attribute'));
    return !seen.has(value) && seen.add(value);
  });
}

/** The first line and empty lines are left alone, unless `first` and `blank` are set. */
function indent(operand: Value, args: Args): string {
  const { value: width = 4 } = args.get(0, 'width');
  const margin = typeof width === 'string' ? width : ' '.repeat(Math.max(Number(width), 0));
  const [first, blank] = [args.get(1, 'first'), args.get(2, 'blank')].map(isTrue);
  return stringOf(operand)
    .split('\n')
    .map((line, index) => ((index > 0 || first) && (line || blank) ? margin + line : line))
    .join('\n');
}

/** As in llama.cpp, many of these take more types than they do in Jinja, and take an undefined value for an empty one. */
export const FILTERS = new Map<string, Filter>([
  ...['upper', 'lower', 'capitalize', 'title', 'replace'].map(onText),
  ...['get', 'keys', 'values'].map(onDict),
  ...Object.entries({
    tojson: toJson,
    string: stringOf,
    safe: stringOf,
    default: orDefault,
    d: orDefault,
    length: lengthOf,
    count: lengthOf,
    trim: (operand, args) => strip(stringOf(operand), args.get(0, 'chars')),
    indent,
    int: toNumber('int'),
    float: toNumber('float'),
    abs(operand) {
      if (!isNumber(operand)) throw misapplied('abs', operand);
      return numeric(Math.abs(operand.value), operand.type === 'FloatValue');
    },
    bool: isTrue,
    sort,
    unique,
    reverse: (operand) => listOf(operand, 'reverse').toReversed(),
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
]);

const misapplied = (filter: string, operand: Value) =>
  new Error(`Cannot apply filter "${filter}" to type: ${operand.type}`);

function dictOf(operand: Value, filter: string) {
  if (isDict(operand)) return operand.value;
  throw misapplied(filter, operand);
}

function listOf(operand: Value, filter: string): Value[] {
  if (isList(operand) || isAbsent(operand)) return itemsOf(operand);
  throw misapplied(filter, operand);
}
