import type { ArgumentLayout } from '../../automaton/grammar.js';
import { firstWords, spell } from '../wording.js';
import type { Cursor, Reading } from './cursor.js';
import type { Draft } from './draft.js';
import { type Expected, expectedAt, fits, takesFreeString, takesString } from './expected.js';
import { parseValue, readValue } from './value.js';

interface ListSource {
  readonly cursor: Cursor;
  readonly layout: ArgumentLayout;
  readonly draft: Draft;
}

/** Reads arguments that are not written as an object, up to one of the words in `until`. */
export function* readArgumentList(source: ListSource, until: readonly string[], expected: Expected): Reading<unknown> {
  const { cursor, layout, draft } = source;
  const input = draft.open({});
  const rawTexts = new Map<string, string>();
  for (let first = true; ; first = false) {
    yield* cursor.skipSpace();
    if (yield* cursor.seesOneOf(until)) break;
    if (!first) yield* cursor.expect(layout.separator);
    const key = yield* readKey(source, expected);
    const allowed = expectedAt(expected, key);
    draft.enter(key);
    const raw = layout.rawUntil ? yield* readRawText(source, layout.rawUntil, allowed) : undefined;
    if (raw === undefined) draft.put(yield* readValue({ cursor, syntax: layout.values, draft }, allowed));
    else {
      rawTexts.set(key, raw);
      draft.put(typeRawText(raw, layout, allowed));
    }
    yield* cursor.expect(layout.afterValue);
  }
  draft.close();
  return expected.length > 1 ? retypeByBranch(input, rawTexts, layout, expected) : input;
}

function* readKey({ cursor, layout }: ListSource, expected: Expected): Reading<string> {
  const opener = firstWords(layout.beforeKey).length > 0;
  yield* opener ? cursor.expect(layout.beforeKey) : cursor.skipSpace();
  const key = yield* cursor.takeUntil(firstWords(layout.afterKey));
  yield* cursor.expect(layout.afterKey);
  return expectedAt(expected, key).length > 0 ? key : key.trim();
}

/** The text of a value, less the newlines that frame it. Nothing is read if an array or an object must be coming. */
function* readRawText(
  { cursor, layout, draft }: ListSource,
  tag: string,
  allowed: Expected,
): Reading<string | undefined> {
  const framed = spell(layout.afterKey).endsWith('\n');
  const newline = framed ? yield* cursor.seesOneOf(['\n', '\r\n']) : undefined;
  if (newline) yield* cursor.take(newline.length);
  if (!takesString(allowed) && (yield* cursor.seesOneOf(['[', '{']))) return undefined;

  const ends = framed ? [(newline ?? '\n') + tag, tag] : [tag];
  const surelyString = takesFreeString(allowed) && allowed.every(({ kind }) => kind === 'string');
  // Where the frame is CRLF, so is every other line ending.
  const normalise = (text: string): string => (newline === '\r\n' ? text.replaceAll(newline, '\n') : text);
  const show = (text: string): void => draft.grow(normalise(text));
  return normalise(yield* cursor.takeUntil(ends, surelyString ? show : undefined));
}

/** Text that parses as an allowed value other than a string is that value. The mask goes by the same rule. */
function typeRawText(text: string, { values }: ArgumentLayout, allowed: Expected): unknown {
  if (allowed.length > 0 && allowed.every(({ kind }) => kind === 'string')) return text;
  try {
    const value = parseValue(text, /^\s*[[{]/.test(text) ? values : { ...values, keywords: 'json-or-python' });
    // Where no string is allowed either, the parsed value gets the more telling message from the validator.
    return typeof value !== 'string' && (fits(allowed, value) || !takesString(allowed)) ? value : text;
  } catch {
    return text;
  }
}

/** In a union, the type of a raw text depends on the branch, which only the whole list shows. */
function retypeByBranch(
  input: object,
  rawTexts: Map<string, string>,
  layout: ArgumentLayout,
  expected: Expected,
): object {
  if (fits(expected, input)) return input;
  for (const branch of expected) {
    const typed = [...rawTexts].map(([key, text]) => [key, typeRawText(text, layout, expectedAt([branch], key))]);
    const candidate = { ...input, ...Object.fromEntries(typed) };
    if (fits([branch], candidate)) return candidate;
  }
  return input;
}
