import { Environment } from '@huggingface/jinja';

interface Tagged<Type extends string, Content> {
  readonly type: Type;
  readonly value: Content;
  __bool__(): { value: boolean };
}

/** The library's keys are strings. Python's can be any scalar. */
export type Key = string | number | boolean | null;
type List = Tagged<'ArrayValue' | 'TupleValue', Value[]>;
type Dict = Tagged<'ObjectValue' | 'KeywordArgumentsValue' | 'NamespaceValue', Map<Key, Value>>;

/** The runtime values of @huggingface/jinja, which exports neither their classes nor their types. */
export type Value =
  | List
  | Dict
  | Tagged<'StringValue', string>
  | Tagged<'IntegerValue' | 'FloatValue', number>
  | Tagged<'BooleanValue', boolean>
  | Tagged<'NullValue', null>
  | Tagged<'UndefinedValue', undefined>
  | Tagged<'FunctionValue', (args: Value[]) => Value>;

/** A call's arguments. One that was left out is undefined, as in Jinja. */
export interface Args {
  readonly positional: Value[];
  readonly named: Map<Key, Value>;
  get(position: number, name?: string): Value;
}

/** The library exports no classes for its values, so each is taken from a value that the library has made. */
const classOf = (sample: unknown) =>
  new Environment().set('sample', sample).constructor as new (
    content?: unknown,
  ) => Value;

const StringValue = classOf('');
const IntegerValue = classOf(0);
const FloatValue = classOf(0.5);
const BooleanValue = classOf(true);
const ArrayValue = classOf([]);
const ObjectValue = classOf({});
const FunctionValue = classOf(classOf);
const NullValue = classOf(null);
const UndefinedValue = classOf(undefined);
const RuntimeValue = Object.getPrototypeOf(StringValue) as typeof StringValue;

/** Turns JavaScript data into a template's. Values that are a template's already keep their identity. */
export function wrap(data: unknown): Value {
  if (typeof data === 'string') return new StringValue(data);
  if (typeof data === 'boolean') return new BooleanValue(data);
  if (typeof data === 'number') return new (Number.isInteger(data) ? IntegerValue : FloatValue)(data);
  if (data === undefined) return new UndefinedValue();
  if (data === null) return new NullValue(null);
  if (data instanceof RuntimeValue) return data;
  if (Array.isArray(data)) return new ArrayValue(data.map(wrap));
  const entries = data instanceof Map ? [...data] : Object.entries(data);
  return new ObjectValue(new Map(entries.map(([key, item]) => [key, wrap(item)])));
}

export function argsOf(positional: Value[], named = new Map<Key, Value>()): Args {
  return { positional, named, get: (position, name = '') => named.get(name) ?? wrap(positional[position]) };
}

export function callable(body: (args: Args) => unknown): Value {
  return new FunctionValue((args: Value[]) => {
    const last = args.at(-1);
    return wrap(body(last?.type === 'KeywordArgumentsValue' ? argsOf(args.slice(0, -1), last.value) : argsOf(args)));
  });
}

export const isList = (value: Value): value is List => Array.isArray(value.value);
export const isDict = (value: Value): value is Dict => value.value instanceof Map;
export const isTrue = (value: Value): boolean => value.__bool__().value;
/** None or undefined. */
export const isAbsent = (value: Value): boolean => value.value === undefined || value.value === null;
export const keyOf = (value: Value): Key => value.value as Key;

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
  const plain = ({ value }: Value) => (typeof value === 'boolean' ? Number(value) : value);
  return plain(left) === plain(right);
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
