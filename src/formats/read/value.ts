import type { ValueSyntax } from '../../automaton/grammar.js';
import { readNumber } from '../../schema/numbers.js';
import { Cursor, type Reading } from './cursor.js';
import { Draft } from './draft.js';
import { type Expected, expectedAt, takesFreeString } from './expected.js';
import { quotesOf, readString } from './strings.js';

/** Where a value comes from, how it is written and where it is built. */
interface Source {
  readonly cursor: Cursor;
  readonly syntax: ValueSyntax;
  readonly draft: Draft;
}

const KEYWORDS = new Map<string, unknown>(Object.entries({ true: true, false: false, null: null }));
const PYTHON_KEYWORDS = new Map<string, unknown>([
  ...KEYWORDS,
  ...Object.entries({ True: true, False: false, None: null }),
]);
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

export function* readValue(source: Source, expected: Expected): Reading<unknown> {
  const { cursor, syntax, draft } = source;
  yield* cursor.skipSpace();
  const first = yield* cursor.peek();
  if (first === '{') return yield* readObject(source, expected);
  if (first === '[') return yield* readArray(source, expected);
  const quote = yield* cursor.seesOneOf(quotesOf(syntax));
  if (!quote) return yield* readScalar(source);
  return yield* readString(cursor, syntax, quote, takesFreeString(expected) ? (text) => draft.grow(text) : undefined);
}

export function* readObject(source: Source, expected: Expected): Reading<Record<string, unknown>> {
  const { cursor, syntax, draft } = source;
  const object = draft.open({});
  yield* readMembers(cursor, syntax, function* (key) {
    draft.enter(key);
    draft.put(yield* readValue(source, expectedAt(expected, key)));
  });
  draft.close();
  return object;
}

/** Reads an object's braces, keys and commas, and leaves each value to `readMember`. */
export function readMembers(cursor: Cursor, syntax: ValueSyntax, readMember: (key: string) => Reading): Reading {
  return readBracketed(cursor, '{', '}', function* () {
    yield* cursor.skipSpace();
    const quote = yield* cursor.seesOneOf(quotesOf(syntax));
    const key = yield* quote || !syntax.bareKeys
      ? readString(cursor, syntax, quote ?? '"')
      : cursor.takeWhile(/[^ \t\r\n:,{}]*/y);
    yield* cursor.expect(':');
    yield* readMember(key);
  });
}

function* readArray(source: Source, expected: Expected): Reading<unknown[]> {
  const { cursor, draft } = source;
  const array = draft.open<unknown[]>([]);
  yield* readBracketed(cursor, '[', ']', function* () {
    draft.enter(array.length);
    draft.put(yield* readValue(source, expectedAt(expected, array.length)));
  });
  draft.close();
  return array;
}

function* readBracketed(cursor: Cursor, open: string, close: string, readItem: () => Reading): Reading {
  yield* cursor.expect(open);
  if (yield* cursor.accept(close)) return;
  do yield* readItem();
  while (yield* cursor.accept(','));
  yield* cursor.expect(close);
}

function* readScalar({ cursor, syntax, draft }: Source): Reading<unknown> {
  const word = yield* cursor.takeWhile(/[\w.+-]*/y);
  const keywords = syntax.keywords === 'json' ? KEYWORDS : PYTHON_KEYWORDS;
  if (keywords.has(word)) return keywords.get(word);
  if (!NUMBER.test(word)) throw cursor.unexpected('a value', word || undefined);
  const number = readNumber(word);
  if (number === undefined) throw draft.fault('is a number that cannot be held exactly. Use fewer digits');
  return number;
}

/** The value that is the whole of `text`. It throws as `readValue` does. */
export function parseValue(text: string, syntax: ValueSyntax): unknown {
  const cursor = new Cursor();
  cursor.push(text);
  cursor.end();
  const { value } = readValue({ cursor, syntax, draft: new Draft() }, []).next();
  if (cursor.unread.trim()) throw cursor.unexpected('one value');
  return value;
}
