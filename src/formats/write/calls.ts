/**
 * Writes calls in a format, for the past calls that a template cannot print and for the example in the instructions.
 */
import { type ArgumentLayout, JSON_SYNTAX, NOTHING, type ValueSyntax } from '../../automaton/grammar.js';
import { isSlot } from '../call-form.js';
import type { CallForm, CallSlot } from '../format.js';
import { spell } from '../wording.js';

export interface PastCall {
  readonly id: string;
  /** The call's place in the conversation, from 0. */
  readonly index: number;
  readonly name: string;
  readonly input: Readonly<Record<string, unknown>>;
}

/** Applied to each marker that is written. */
type Mark = (marker: string) => string;

const PYTHON_KEYWORDS: Record<string, string> = { true: 'True', false: 'False', null: 'None' };

/** Calls as the model usually writes them. A form with no parallel calls takes one. */
export function writeCalls(form: CallForm, calls: readonly PastCall[], mark: Mark = String): string {
  const { lead = '', open = NOTHING, separator = NOTHING, close = NOTHING } = form;
  const written = calls.map((call) =>
    form.call.map((piece) => (isSlot(piece) ? writeSlot(piece, call, mark) : spell(piece, mark))).join(''),
  );
  return lead + spell(open, mark) + written.join(spell(separator, mark)) + spell(close, mark);
}

function writeSlot(slot: CallSlot, call: PastCall, mark: Mark): string {
  switch (slot.kind) {
    case 'name':
      return call.name;
    case 'serial':
      return String(call[slot.of]);
    case 'object':
      return writeValue(call.input, slot.syntax, mark);
    case 'list':
      return writeList(call.input, slot.layout, mark);
    case 'json-call':
      return writeValue({ name: call.name, [slot.argumentsKey]: call.input, id: slot.idPattern && call.id });
  }
}

function writeList(input: PastCall['input'], layout: ArgumentLayout, mark: Mark): string {
  const [beforeKey, afterKey, afterValue, separator] = [
    layout.beforeKey,
    layout.afterKey,
    layout.afterValue,
    layout.separator,
  ].map((wording) => spell(wording, mark));
  return members(input)
    .map(([key, value]) => {
      const written =
        layout.rawUntil && typeof value === 'string'
          ? writeRaw(value, layout, mark)
          : writeValue(value, layout.values, mark);
      return beforeKey + key + afterKey + written + afterValue;
    })
    .join(separator);
}

function writeRaw(text: string, { rawBlock }: ArgumentLayout, mark: Mark): string {
  return rawBlock && /[<&\n]/.test(text) ? mark(rawBlock[0]) + text + mark(rawBlock[1]) : text;
}

export function writeValue(value: unknown, syntax: ValueSyntax = JSON_SYNTAX, mark: Mark = String): string {
  if (typeof value === 'string') return writeString(value, syntax, mark);
  if (typeof value !== 'object' || value === null) {
    const json = JSON.stringify(value ?? null);
    return syntax.keywords === 'json' ? json : (PYTHON_KEYWORDS[json] ?? json);
  }
  const space = syntax.spaced ? ' ' : '';
  const write = (inner: unknown): string => writeValue(inner, syntax, mark);
  if (Array.isArray(value)) return `[${value.map(write).join(`,${space}`)}]`;
  const written = members(value).map(([key, inner]) => `${syntax.bareKeys ? key : write(key)}:${space}${write(inner)}`);
  return `{${written.join(`,${space}`)}}`;
}

function writeString(text: string, { strings }: ValueSyntax, mark: Mark): string {
  return typeof strings === 'object' ? mark(strings.quote) + text + mark(strings.quote) : JSON.stringify(text);
}

const members = (object: object): [string, unknown][] =>
  Object.entries(object).filter(([, value]) => value !== undefined);
