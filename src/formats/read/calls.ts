import { JSON_SYNTAX, NOTHING, sequence } from '../../automaton/grammar.js';
import { ToolmaskError } from '../../errors.js';
import { isSlot, nameEnds, wordingAfter, wordingBeforeSlot } from '../call-form.js';
import type { CallForm } from '../format.js';
import { firstWords } from '../wording.js';
import { readArgumentList } from './argument-list.js';
import type { Cursor, Reading } from './cursor.js';
import type { Expected } from './expected.js';
import { PartialValue } from './partial-value.js';
import { readString } from './strings.js';
import { parseValue, readMembers, readObject, readValue } from './value.js';

/** Takes each call as it is read: `begin`, `identify`, then `finish`. Any of them may throw. */
export interface CallListener {
  /** Gives the partial value in which to build the call's input. */
  begin(): PartialValue;
  /** Gives what the named tool takes. */
  identify(name: string): Expected;
  finish(input: unknown): void;
}

/** Either key is taken for a call's arguments, since models mix them up whatever their family. */
const ARGUMENT_KEYS = ['arguments', 'parameters'];

/** Reads one or more calls in a form. */
export function* readCalls(cursor: Cursor, form: CallForm, listener: CallListener): Reading {
  const { open = NOTHING, separator = NOTHING, close = NOTHING } = form;
  const another = form.separator ? firstWords(sequence(separator, wordingBeforeSlot(form.call))) : [];
  yield* cursor.expect(open);
  for (;;) {
    listener.finish(yield* readCall(cursor, form, listener));
    yield* cursor.skipSpace();
    if (!(yield* cursor.seesOneOf(another))) break;
    yield* cursor.expect(separator);
  }
  yield* cursor.expect(close);
}

function* readCall(cursor: Cursor, form: CallForm, listener: CallListener): Reading<unknown> {
  const partial = listener.begin();
  let expected: Expected = [];
  let input: unknown;
  for (const piece of form.call) {
    if (!isSlot(piece)) yield* cursor.expect(piece);
    else if (piece.kind === 'name') expected = listener.identify(yield* readName(cursor, form));
    else if (piece.kind === 'serial') yield* cursor.takeWhile(/[\w\s-]*/y);
    else if (piece.kind === 'object') input = yield* readObject({ cursor, syntax: piece.syntax, partial }, expected);
    else if (piece.kind === 'json-call') input = yield* readJsonCall(cursor, partial, listener);
    else {
      const until = firstWords(wordingAfter(form.call, piece));
      input = yield* readArgumentList({ cursor, layout: piece.layout, partial }, until, expected);
    }
  }
  return input;
}

function* readName(cursor: Cursor, form: CallForm): Reading<string> {
  const name = yield* cursor.takeUntil(nameEnds(form));
  if (!(yield* cursor.peek())) throw cursor.unexpected('arguments');
  return name.trim();
}

/**
 * Reads a call that is one JSON object. Its keys come in any order, and its arguments may be left out or encoded twice.
 */
function* readJsonCall(cursor: Cursor, partial: PartialValue, listener: CallListener): Reading<unknown> {
  const seen = new Set<string>();
  let expected: Expected = [];
  let input: unknown = {};
  yield* readMembers(cursor, JSON_SYNTAX, function* (written) {
    const key = ARGUMENT_KEYS.includes(written) ? 'arguments' : written;
    if (seen.has(key)) throw new ToolmaskError('malformed-output', `The call gives "${key}" twice.`);
    seen.add(key);
    if (key === 'name') expected = listener.identify(yield* readString(cursor, JSON_SYNTAX, '"'));
    else if (key === 'arguments') input = yield* readValue({ cursor, syntax: JSON_SYNTAX, partial }, expected);
    else if (key === 'id' || key === 'type')
      yield* readValue({ cursor, syntax: JSON_SYNTAX, partial: new PartialValue() }, []);
    else throw new ToolmaskError('malformed-output', `A call has no "${key}". Put a tool's input in its arguments.`);
  });
  if (!seen.has('name')) throw new ToolmaskError('malformed-output', 'The call has no "name".');
  return typeof input === 'string' ? parseValue(input, JSON_SYNTAX) : input;
}
