import { type Args, compare, isAbsent, isDict, isList, isTrue, itemsOf, type Value, wrap } from './values.js';

/** What `{{ value }}` and concatenation print. None prints nothing, as in llama.cpp. */
export function textOf(value: Value): string {
  if (value.type === 'StringValue') return value.value;
  return isAbsent(value) ? '' : repr(value);
}

/** Python's `repr` as llama.cpp writes it: only a string that holds a single quote is escaped. */
export function repr(value: Value): string {
  if (isList(value)) {
    const items = value.value.map(repr).join(', ');
    return value.type === 'TupleValue' ? `(${items})` : `[${items}]`;
  }
  if (isDict(value))
    return `{${[...value.value].map(([key, item]) => `${repr(wrap(key))}: ${repr(item)}`).join(', ')}}`;
  switch (value.type) {
    case 'StringValue':
      return value.value.includes("'") ? JSON.stringify(value.value) : `'${value.value}'`;
    case 'BooleanValue':
      return value.value ? 'True' : 'False';
    case 'NullValue':
      return 'None';
    case 'UndefinedValue':
    case 'FunctionValue':
      return '';
    default:
      if (value.type === 'IntegerValue' || value.value % 1 !== 0) return String(value.value);
      return Object.is(value.value, -0) ? '-0.0' : value.value.toFixed(1);
  }
}

/** Leaves out the noncharacters that stand in for users' brackets, which must reach the output as they are. */
const NOT_ASCII = /[\x80-\ufdcf\ufdf0-\uffff]/g;

const jsonTexts = new WeakSet<Value>();

/** A string that is JSON already, and that `tojson` therefore leaves as it is. */
export function jsonText(text: string): Value {
  const value = wrap(text);
  jsonTexts.add(value);
  return value;
}

/** The `tojson` of chat templates: Python's `json.dumps`, with no HTML escapes. */
export function toJson(root: Value, args: Args): string {
  const indent = args.get(1, 'indent');
  const step = typeof indent.value === 'number' ? ' '.repeat(indent.value) : undefined;
  const [comma = step === undefined ? ', ' : ',', colon = ': '] = itemsOf(args.get(2, 'separators')).map(textOf);
  const sortKeys = isTrue(args.get(3, 'sort_keys'));

  function write(value: Value, margin: string): string {
    if (jsonTexts.has(value)) return textOf(value);
    const inner = margin + (step ?? '');
    const enclose = (items: string[]) => (items.length > 0 ? inner + items.join(comma + inner) + margin : '');
    if (isList(value)) return `[${enclose(value.value.map((item) => write(item, inner)))}]`;
    if (!isDict(value)) return JSON.stringify(value.value) ?? 'null';
    const entries = [...value.value];
    if (sortKeys) entries.sort(([a], [b]) => compare(wrap(a), wrap(b)));
    return `{${enclose(entries.map(([key, item]) => JSON.stringify(String(key)) + colon + write(item, inner)))}}`;
  }

  const json = write(root, step === undefined ? '' : '\n');
  if (!isTrue(args.get(0, 'ensure_ascii'))) return json;
  return json.replace(NOT_ASCII, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
