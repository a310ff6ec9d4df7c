import type { ValueSyntax } from '../../automaton/grammar.js';
import { readNumber } from '../../schema/numbers.js';
import { Cursor, type Reading } from './cursor.js';
import { asDeclared, declaredKeys, listedStrings, takeDeclared, takeDeclaredKey } from './declared.js';
import { type Expected, expectedAt, takesFreeString } from './expected.js';
import { PartialValue } from './partial-value.js';
import { openingQuotes, readString } from './strings.js';

/** Where a value comes from, how it is written and where it is built. */
interface Source {
  readonly cursor: Cursor;
  readonly syntax: ValueSyntax;
  readonly partial: PartialValue;
}

const KEYWORDS = new Map<string, unknown>(Object.entries({ true: true, false: false, null: null }));
const PYTHON_KEYWORDS = new Map<string, unknown>([
  ...KEYWORDS,
  ...Object.entries({ True: true, False: false, None: null }),
]);
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

export function* readValue(source: Source, expected: Expected): Reading<unknown> {
  const { cursor, syntax, partial } = source;
  yield* cursor.skipSpace();
  const first = yield* cursor.peek();
  if (first === '{') return yield* readObject(source, expected);
  if (first === '[') return yield* readArray(source, expected);
  const quote = yield* cursor.seesOneOf(openingQuotes(syntax));
  if (!quote) return yield* readScalar(source);
  const text = yield* readListedRaw(cursor, syntax, expected);
  const show = takesFreeString(expected) ? (part: string) => partial.grow(part) : undefined;
  return asDeclared(text ?? (yield* readString(cursor, syntax, quote, show)), expected, listedStrings);
}

/** Reads a listed string that holds its own quote marker, if one comes next. */
function* readListedRaw(cursor: Cursor, { strings }: ValueSyntax, expected: Expected): Reading<string | undefined> {
  if (typeof strings !== 'object') return undefined;
  const { quote } = strings;
  const awkward = listedStrings(expected).flatMap((text) => (text.includes(quote) ? [quote + text + quote] : []));
  return (yield* takeDeclared(cursor, awkward, ''))?.slice(quote.length, -quote.length);
}

export function* readObject(source: Source, expected: Expected): Reading<Record<string, unknown>> {
  const { cursor, syntax, partial } = source;
  const object = partial.open({});
  function* readMember(key: string): Reading {
    partial.enter(key);
    partial.put(yield* readValue(source, expectedAt(expected, key)));
  }
  yield* readMembers(cursor, syntax, readMember, expected);
  partial.close();
  return object;
}

/** Reads an object's braces, keys and commas, and leaves each value to `readMember`. */
export function readMembers(
  cursor: Cursor,
  syntax: ValueSyntax,
  readMember: (key: string) => Reading,
  expected: Expected = [],
): Reading {
  return readBracketed(cursor, '{', '}', function* () {
    yield* cursor.skipSpace();
    const declared = syntax.bareKeys ? yield* takeDeclaredKey(cursor, expected, ':') : undefined;
    const key = declared ?? (yield* readKey(cursor, syntax));
    yield* cursor.expect(':');
    yield* readMember(asDeclared(key, expected, declaredKeys));
  });
}

function* readKey(cursor: Cursor, syntax: ValueSyntax): Reading<string> {
  const quote = yield* cursor.seesOneOf(openingQuotes(syntax));
  if (quote || !syntax.bareKeys) return yield* readString(cursor, syntax, quote ?? '"');
  return (yield* cursor.takeWhile(/[^\r\n:]*/y)).trimEnd();
}

function* readArray(source: Source, expected: Expected): Reading<unknown[]> {
  const { cursor, partial } = source;
  const array = partial.open<unknown[]>([]);
  yield* readBracketed(cursor, '[', ']', function* () {
    partial.enter(array.length);
    partial.put(yield* readValue(source, expectedAt(expected, array.length)));
  });
  partial.close();
  return array;
}

function* readBracketed(cursor: Cursor, open: string, close: string, readItem: () => Reading): Reading {
  yield* cursor.expect(open);
  if (yield* cursor.accept(close)) return;
  do yield* readItem();
  while (yield* cursor.accept(','));
  yield* cursor.expect(close);
}

function* readScalar({ cursor, syntax, partial }: Source): Reading<unknown> {
  const word = yield* cursor.takeWhile(/[\w.+-]*/y);
  const keywords = syntax.keywords === 'json' ? KEYWORDS : PYTHON_KEYWORDS;
  if (keywords.has(word)) return keywords.get(word);
  if (!NUMBER.test(word)) throw cursor.unexpected('a value', word || undefined);
  checkNumberFits(word, partial);
  return Number(word);
}

/** Refuses the text if it is a number that JavaScript would change. */
export function checkNumberFits(text: string, partial: PartialValue): void {
  if (!NUMBER.test(text) || readNumber(text) !== undefined) return;
  throw partial.fault('is a number that JavaScript cannot hold exactly. A long id must be a string, in the schema too');
}

/** The value that is the whole of `text`. It throws as `readValue` does. */
export function parseValue(text: string, syntax: ValueSyntax, expected: Expected = []): unknown {
  const cursor = new Cursor();
  cursor.push(text);
  cursor.end();
  const { value } = readValue({ cursor, syntax, partial: new PartialValue() }, expected).next();
  if (cursor.unread.trim()) throw cursor.unexpected('one value');
  return value;
}
