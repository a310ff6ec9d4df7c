import { LIMITS } from '../../limits.js';
import { textOf, toJson } from './print.js';
import { type Args, argsOf, callable, isDict, itemsOf, keyOf, namespace, type Value } from './values.js';

function range({ positional }: Args): number[] {
  const bounds = positional.map(({ value }) => Number(value));
  const [start, stop, step = 1] = bounds.length === 1 ? [0, ...bounds] : bounds;
  const length = Math.ceil((stop - start) / step);
  const most = LIMITS.templateRange;
  if (!(length <= most)) throw new Error(`range() takes integers, and gives at most ${most} of them`);
  return Array.from({ length }, (_, i) => start + i * step);
}

/** From another dict or a list of pairs, and then from named arguments. */
function dict(args: Args): Args['named'] {
  const source = args.get(0);
  const pairs = isDict(source)
    ? source.value
    : itemsOf(source)
        .map(itemsOf)
        .map(([key, item]) => [keyOf(key), item] as const);
  return new Map([...pairs, ...args.named]);
}

/** C's `strftime`, in English and local time. */
export function strftime(date: Date, format: string): string {
  const name = (field: 'month' | 'weekday', width: 'long' | 'short') =>
    date.toLocaleString('en-US', { [field]: width });
  return format.replace(/%(-?)(.)/g, (directive, unpadded: string, letter: string) => {
    const numbers: Record<string, number> = {
      Y: date.getFullYear(),
      y: date.getFullYear() % 100,
      m: date.getMonth() + 1,
      d: date.getDate(),
      e: date.getDate(),
      H: date.getHours(),
      I: date.getHours() % 12 || 12,
      M: date.getMinutes(),
      S: date.getSeconds(),
    };
    if (letter in numbers) return String(numbers[letter]).padStart(unpadded ? 0 : 2, letter === 'e' ? ' ' : '0');
    if ('aA'.includes(letter)) return name('weekday', letter === 'A' ? 'long' : 'short');
    if ('bB'.includes(letter)) return name('month', letter === 'B' ? 'long' : 'short');
    const others: Record<string, string> = { F: '%Y-%m-%d', T: '%H:%M:%S', p: date.getHours() < 12 ? 'AM' : 'PM' };
    if (letter in others) return strftime(date, others[letter]);
    return letter === '%' ? letter : directive;
  });
}

/** The names that every chat template can use. */
export function globals(now: Date): Record<string, Value | boolean | null> {
  return {
    true: true,
    false: false,
    none: null,
    True: true,
    False: false,
    None: null,
    range: callable(range),
    tojson: callable((args) => toJson(args.get(0), argsOf(args.positional.slice(1), args.named))),
    dict: callable(dict),
    namespace: callable((args) => namespace(dict(args))),
    strftime_now: callable((args) => strftime(now, textOf(args.get(0)))),
    raise_exception: callable((args) => {
      throw new Error(textOf(args.get(0)));
    }),
  };
}
