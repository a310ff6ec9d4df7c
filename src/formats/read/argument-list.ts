/**
 * Reads arguments that a format lists one by one, as in `<parameter=city>Oslo</parameter>` or `city="Oslo"`. A raw
 * value has no quotes to show its type, so the schema decides whether `42` is a number or a string.
 */
import type { ArgumentLayout } from '../../automaton/grammar.js';
import { GAPS_AFTER_TAG, hasOwnLines } from '../../automaton/spellings.js';
import { takesString } from '../../schema/normal-form/string-shapes.js';
import { firstWords } from '../wording.js';
import type { Cursor, Reading } from './cursor.js';
import { asDeclared, declaredKeys, listedStrings, takeDeclared, takeDeclaredKey } from './declared.js';
import { type Expected, expectedAt, fits, takesFreeString } from './expected.js';
import type { PartialValue } from './partial-value.js';
import { checkNumberFits, parseValue, readValue } from './value.js';

interface ListSource {
  readonly cursor: Cursor;
  readonly layout: ArgumentLayout;
  readonly partial: PartialValue;
}

/** Reads arguments that are not written as an object, up to one of the words in `until`. */
export function* readArgumentList(source: ListSource, until: readonly string[], expected: Expected): Reading<unknown> {
  const { cursor, layout, partial } = source;
  const input = partial.open({});
  const rawTexts = new Map<string, string>();
  for (let first = true; ; first = false) {
    yield* cursor.skipSpace();
    if (yield* cursor.seesOneOf(until)) break;
    if (!first) yield* cursor.expect(layout.separator);
    const key = yield* readKey(source, expected);
    const allowed = expectedAt(expected, key);
    partial.enter(key);
    const block = yield* readBlock(source, allowed);
    const raw = block === undefined ? yield* readRawText(source, until, allowed) : undefined;
    if (raw === undefined)
      partial.put(block === undefined ? yield* readValue({ cursor, syntax: layout.values, partial }, allowed) : block);
    else {
      rawTexts.set(key, raw);
      const value = typeRawText(raw, layout, allowed);
      // A number that is too long to hold stays text. Where no text will do, the message should name its length.
      if (value === raw && !takesString(allowed) && allowed.length > 0) checkNumberFits(raw.trim(), partial);
      partial.put(value);
    }
    yield* cursor.expect(layout.afterValue);
  }
  partial.close();
  return expected.length > 1 ? retypeByBranch(input, rawTexts, layout, expected) : input;
}

function* readKey({ cursor, layout }: ListSource, expected: Expected): Reading<string> {
  const opener = firstWords(layout.beforeKey).length > 0;
  yield* opener ? cursor.expect(layout.beforeKey) : cursor.skipSpace();
  const ends = firstWords(layout.afterKey);
  const written = (yield* takeDeclaredKey(cursor, expected, ends[0])) ?? (yield* cursor.takeUntil(ends));
  yield* cursor.expect(layout.afterKey);
  const key = asDeclared(written, expected, declaredKeys);
  // Spaces beside a key belong to it only between tags, and only if the schema takes it with them.
  return declaredKeys(expected).includes(key) || (opener && expectedAt(expected, key).length > 0) ? key : key.trim();
}

/** The string in a raw block, if one comes next. */
function* readBlock({ cursor, layout, partial }: ListSource, allowed: Expected): Reading<unknown> {
  if (!layout.rawBlock) return undefined;
  const [open, close] = layout.rawBlock;
  if (!(yield* cursor.sees(open))) return undefined;
  yield* cursor.take(open.length);
  const show = takesFreeString(allowed) ? (part: string) => partial.grow(part) : undefined;
  const text = yield* cursor.takeUntil([close + layout.rawUntil], show);
  yield* cursor.expect(close);
  // Some models put every value in a block.
  return takesString(allowed) ? asDeclared(text, allowed, listedStrings) : typeRawText(text, layout, allowed);
}

/** The text of a raw value, less the newlines that frame it. Nothing is read if an array or an object must be coming. */
function* readRawText(
  { cursor, layout, partial }: ListSource,
  listEnds: readonly string[],
  allowed: Expected,
): Reading<string | undefined> {
  const tag = layout.rawUntil;
  if (!tag) return undefined;
  const framed = hasOwnLines(layout);
  const newline = framed ? yield* cursor.seesOneOf(['\n', '\r\n']) : undefined;
  if (newline) yield* cursor.take(newline.length);
  if (!takesString(allowed) && (yield* cursor.seesOneOf(['[', '{']))) return undefined;

  const end = framed ? (newline ?? '\n') + tag : tag;
  const awkward = listedStrings(allowed).filter((text) => text.includes(tag));
  const listed = yield* takeDeclared(cursor, awkward, end);
  if (listed !== undefined || (yield* cursor.sees(tag))) return listed ?? '';

  const nextTags = framed ? [...firstWords(layout.beforeKey), ...listEnds] : [];
  const ends = [end, ...GAPS_AFTER_TAG.flatMap((gap) => nextTags.map((next) => tag + gap + next))];
  const surelyString = takesFreeString(allowed) && allowed.every(({ kind }) => kind === 'string');
  // Where the frame is CRLF, so is every other line ending.
  const normalise = (text: string): string => (newline === '\r\n' ? text.replaceAll(newline, '\n') : text);
  const show = (text: string): void => partial.grow(normalise(text));
  return normalise(yield* cursor.takeUntil(ends, surelyString ? show : undefined));
}

/** Text that the schema lists is that string. Other text that parses as an allowed value of another type is that value. */
function typeRawText(written: string, { values }: ArgumentLayout, allowed: Expected): unknown {
  const text = asDeclared(written, allowed, listedStrings);
  if (listedStrings(allowed).includes(text)) return text;
  if (allowed.length > 0 && allowed.every(({ kind }) => kind === 'string')) return text;
  try {
    const value = parseValue(text, /^\s*[[{]/.test(text) ? values : { ...values, keywords: 'json-or-python' }, allowed);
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
