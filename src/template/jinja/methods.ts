import { textOf } from './print.js';
import {
  type Args,
  callable,
  equals,
  isAbsent,
  isDict,
  isList,
  itemsOf,
  type Key,
  keyOf,
  stringIn,
  type Value,
} from './values.js';

type Methods<Self> = Record<string, (self: Self, args: Args) => unknown>;

/** llama.cpp strips only ASCII whitespace. */
const WHITESPACE = ' \t\n\r\v\f';

export function strip(text: string, chars: Value, sides: 'start' | 'end' | 'both' = 'both'): string {
  const strippable = isAbsent(chars) ? WHITESPACE : textOf(chars);
  let [start, end] = [0, text.length];
  while (sides !== 'end' && start < end && strippable.includes(text[start])) start++;
  while (sides !== 'start' && start < end && strippable.includes(text[end - 1])) end--;
  return text.slice(start, end);
}

const capitalize = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1).toLowerCase();

const numberOf = (value: Value, fallback: number): number => (isAbsent(value) ? fallback : Number(value.value));

/** One string, or a list of them. */
const choicesIn = (value: Value): Value[] => (isList(value) ? value.value : [value]);

/** Python's `split`. With no separator, it splits at runs of whitespace, and gives no empty pieces. */
function split(text: string, args: Args): string[] {
  const most = numberOf(args.get(1, 'maxsplit'), -1);
  if (isAbsent(args.get(0, 'sep'))) {
    const words = [...text.matchAll(/\S+/g)];
    const kept = most < 0 ? words : words.slice(0, most + 1);
    return kept.map((word, index) => (index === most ? text.slice(word.index) : word[0]));
  }
  const separator = stringIn(args.get(0, 'sep'));
  if (!separator) throw new Error('Cannot split at an empty separator');
  const pieces = text.split(separator);
  return most < 0 || most >= pieces.length ? pieces : [...pieces.splice(0, most), pieces.join(separator)];
}

export const STRING_METHODS: Methods<string> = {
  strip: (text, args) => strip(text, args.get(0, 'chars')),
  lstrip: (text, args) => strip(text, args.get(0, 'chars'), 'start'),
  rstrip: (text, args) => strip(text, args.get(0, 'chars'), 'end'),
  capitalize,
  title: (text) => text.replace(/\S+/g, capitalize),
  upper: (text) => text.toUpperCase(),
  lower: (text) => text.toLowerCase(),
  startswith: (text, args) => choicesIn(args.get(0)).some((prefix) => text.startsWith(stringIn(prefix))),
  endswith: (text, args) => choicesIn(args.get(0)).some((suffix) => text.endsWith(stringIn(suffix))),
  split,
  replace(text, args) {
    const [old, replacement] = [args.get(0), args.get(1)].map(stringIn);
    let left = numberOf(args.get(2, 'count'), -1);
    // With the `u` flag, an empty string matches between code points, and never inside a surrogate pair.
    return text.replaceAll(old || /(?:)/gu, (found) => (left < 0 || (left > 0 && left--) ? replacement : found));
  },
  rsplit(text, args) {
    const separator = textOf(args.get(0, 'sep')) || ' ';
    const pieces = text.split(separator);
    const splits = numberOf(args.get(1, 'maxsplit'), -1);
    if (splits < 0 || splits >= pieces.length) return pieces;
    return [pieces.splice(0, pieces.length - splits).join(separator), ...pieces];
  },
  join: (separator, args) => itemsOf(args.get(0)).map(textOf).join(separator),
  find: (text, args) => text.indexOf(textOf(args.get(0)), numberOf(args.get(1), 0)),
  rfind: (text, args) => text.lastIndexOf(textOf(args.get(0))),
  splitlines: (text) => (text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : []),
  removeprefix(text, args) {
    const prefix = textOf(args.get(0));
    return text.startsWith(prefix) ? text.slice(prefix.length) : text;
  },
  removesuffix(text, args) {
    const suffix = textOf(args.get(0));
    return text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text;
  },
  count: (text, args) => text.split(textOf(args.get(0))).length - 1,
  format(text, args) {
    let next = 0;
    return text.replace(/{{|}}|{(\w*)}/g, (field, name?: string) =>
      name === undefined ? field[0] : textOf(args.get(name === '' ? next++ : Number(name), name)),
    );
  },
};

/** A method that changes its container prints nothing. */
const LIST_METHODS: Methods<Value[]> = {
  append: (items, args) => void items.push(args.get(0)),
  extend: (items, args) => void items.push(...itemsOf(args.get(0))),
  insert: (items, args) => void items.splice(numberOf(args.get(0), 0), 0, args.get(1)),
  pop: (items, args) => items.splice(numberOf(args.get(0), -1), 1)[0],
  index: (items, args) => items.findIndex((item) => equals(item, args.get(0))),
};

export const DICT_METHODS: Methods<Map<Key, Value>> = {
  get: (entries, args) => entries.get(keyOf(args.get(0))) ?? args.positional[1] ?? null,
  copy: (entries) => entries,
  items: (entries) => [...entries],
  keys: (entries) => [...entries.keys()],
  values: (entries) => [...entries.values()],
  update(entries, args) {
    const other = args.get(0);
    for (const [key, item] of [...(isDict(other) ? other.value : []), ...args.named]) entries.set(key, item);
  },
};

/** llama.cpp takes an undefined value as empty for these, so `tool.parameters.properties.items()` needs no guard. */
const UNDEFINED_METHODS: Methods<undefined> = {
  items: () => [],
  strip: () => '',
  replace: () => '',
  lower: () => '',
  upper: () => '',
};

function bind<Self>(methods: Methods<Self>, self: Self, name: string): Value | undefined {
  return Object.hasOwn(methods, name) ? callable((args) => methods[name](self, args)) : undefined;
}

/** One of Python's methods, bound to its value. */
export function methodOf(self: Value, name: string): Value | undefined {
  if (self.type === 'StringValue') return bind(STRING_METHODS, self.value, name);
  if (self.type === 'UndefinedValue') return bind(UNDEFINED_METHODS, undefined, name);
  if (isList(self)) return bind(LIST_METHODS, self.value, name);
  return self.type === 'ObjectValue' ? bind(DICT_METHODS, self.value, name) : undefined;
}
