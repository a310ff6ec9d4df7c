/**
 * A template's values. Each is an object of its own, even a string, so that a probe can tell which of the values that
 * it passed in were used. The tag also keeps apart what JavaScript does not, such as 2 and 2.0.
 */

class Tagged<Type extends string, Content> {
  readonly type: Type;
  readonly value: Content;

  constructor(type: Type, value: Content) {
    this.type = type;
    this.value = value;
  }
}

/** As in Python, a dict's key can be any scalar. */
export type Key = string | number | boolean | null;
type List = Tagged<'ArrayValue' | 'TupleValue', Value[]>;
type Dict = Tagged<'ObjectValue' | 'NamespaceValue', Map<Key, Value>>;
type Numeric = Tagged<'IntegerValue' | 'FloatValue', number>;

export type Value =
  | List
  | Dict
  | Numeric
  | Tagged<'StringValue', string>
  | Tagged<'BooleanValue', boolean>
  | Tagged<'NullValue', null>
  | Tagged<'UndefinedValue', undefined>
  /** `caller` is the body of a `call` block. */
  | Tagged<'FunctionValue', (args: Args, caller?: Value) => unknown>;

/** A call's arguments. One that was left out is undefined, as in Jinja. */
export interface Args {
  readonly positional: Value[];
  readonly named: Map<Key, Value>;
  get(position: number, name?: string): Value;
}

/** Turns JavaScript data into a template's. Values that are a template's already keep their identity. */
export function wrap(data: unknown): Value {
  if (data instanceof Tagged) return data as Value;
  if (typeof data === 'string') return new Tagged('StringValue', data);
  if (typeof data === 'boolean') return new Tagged('BooleanValue', data);
  if (typeof data === 'number') return numeric(data, !Number.isInteger(data));
  if (data === undefined) return new Tagged('UndefinedValue', data);
  if (data === null) return new Tagged('NullValue', data);
  if (Array.isArray(data)) return new Tagged('ArrayValue', data.map(wrap));
  const entries = data instanceof Map ? [...data] : Object.entries(data);
  return new Tagged('ObjectValue', new Map(entries.map(([key, item]) => [key, wrap(item)])));
}

export const numeric = (value: number, isFloat: boolean): Value =>
  new Tagged(isFloat ? 'FloatValue' : 'IntegerValue', value);
export const tuple = (items: Value[]): Value => new Tagged('TupleValue', items);
export const namespace = (entries: Map<Key, Value>): Value => new Tagged('NamespaceValue', entries);
export const callable = (body: (args: Args, caller?: Value) => unknown): Value => new Tagged('FunctionValue', body);

export function argsOf(positional: Value[], named = new Map<Key, Value>()): Args {
  return { positional, named, get: (position, name = '') => named.get(name) ?? wrap(positional[position]) };
}

export const isList = (value: Value): value is List => Array.isArray(value.value);
export const isDict = (value: Value): value is Dict => value.value instanceof Map;
export const isNumber = (value: Value): value is Numeric => typeof value.value === 'number';
/** An empty list or dict is false. A namespace never is. */
export const isTrue = (value: Value): boolean =>
  Boolean(isList(value) ? value.value.length : value.type === 'ObjectValue' ? value.value.size : value.value);
/** None or undefined. */
export const isAbsent = (value: Value): boolean => value.value === undefined || value.value === null;
export const keyOf = (value: Value): Key => value.value as Key;

/** A boolean counts as 0 or 1. Any other value stays as it is. */
export const asNumber = (value: Value): Value => (value.type === 'BooleanValue' ? wrap(Number(value.value)) : value);

/** Throws unless the value is a string. Probes rely on such failures to learn what a template takes. */
export function stringIn(value: Value): string {
  if (value.type === 'StringValue') return value.value;
  throw new Error(`Expected a string, not ${value.type}`);
}

/** What iterating over a value gives. */
export function itemsOf(value: Value): Value[] {
  if (isList(value)) return value.value;
  if (isDict(value)) return [...value.value.keys()].map(wrap);
  if (value.type === 'StringValue') return [...value.value].map(wrap);
  if (isAbsent(value)) return [];
  throw new Error(`Cannot iterate over ${value.type}`);
}

/** Python's `==`: deep, and with no coercion between strings and numbers. */
export function equals(left: Value, right: Value): boolean {
  if (isList(left) && isList(right)) {
    return left.value.length === right.value.length && left.value.every((item, i) => equals(item, right.value[i]));
  }
  if (isDict(left) && isDict(right)) {
    const same = ([key, item]: [Key, Value]) => right.value.has(key) && equals(item, wrap(right.value.get(key)));
    return left.value.size === right.value.size && [...left.value].every(same);
  }
  return asNumber(left).value === asNumber(right).value;
}

/** Python's `in`. */
export function contains(container: Value, item: Value): boolean {
  if (isDict(container)) return container.value.has(keyOf(item));
  if (isList(container)) return container.value.some((member) => equals(member, item));
  if (container.type === 'StringValue' && item.type === 'StringValue') return container.value.includes(item.value);
  if (container.type === 'UndefinedValue') return false;
  throw new Error(`Cannot look for ${item.type} in ${container.type}`);
}

/** Orders two strings or two numbers. */
export function compare(left: Value, right: Value): number {
  if (typeof left.value !== typeof right.value || isAbsent(left) || typeof left.value === 'object') {
    throw new Error(`Cannot compare ${left.type} with ${right.type}`);
  }
  const [a, b] = [left.value as string, right.value as string];
  return a < b ? -1 : Number(a > b);
}
