/** How each syntax spells strings, keys and keywords. */
import { JSON_QUOTED, PYTHON_DOUBLE_QUOTED, PYTHON_SINGLE_QUOTED, RAW } from '../mask/layout.js';
import type { LiteralShape } from '../schema/normal-form.js';
import { type ArgumentLayout, type Grammar, literal, marker, NOTHING, type ValueSyntax } from './grammar.js';

/** One way to write a string. Every form that stands beside others has the same `body`. */
export interface StringForm {
  readonly open: Grammar;
  readonly close: Grammar;
  readonly quoting: number;
  /** What stands between the quotes. */
  body(text: string): string;
  /** Escapes this form's own quote in a stretch of the body. */
  readonly respell?: (stretch: string) => string;
  /** The characters that may follow raw text. */
  readonly followers?: string;
}

const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
const quoted = (quote: string, quoting: number): StringForm => ({
  open: literal(quote),
  close: literal(quote),
  quoting,
  body: escaped,
});

const JSON_FORMS = [quoted('"', JSON_QUOTED)];
const PYTHON_FORMS = [
  { ...quoted("'", PYTHON_SINGLE_QUOTED), respell: (stretch: string) => stretch.replaceAll("'", "\\'") },
  quoted('"', PYTHON_DOUBLE_QUOTED),
];

export function rawForm(followers: string, quote: Grammar = NOTHING): StringForm {
  return { open: quote, close: quote, quoting: RAW, body: (text) => text, followers };
}

function stringForms({ strings }: ValueSyntax): readonly StringForm[] {
  if (typeof strings === 'object') return [rawForm(strings.quote[0], marker(strings.quote))];
  return strings === 'json' ? JSON_FORMS : PYTHON_FORMS;
}

export const keyForms = (syntax: ValueSyntax): readonly StringForm[] =>
  syntax.bareKeys ? [rawForm(':')] : stringForms(syntax);

export interface ScalarStyle {
  readonly strings: readonly StringForm[];
  /** Python's keywords do too. */
  readonly python: boolean;
}

export const scalarStyle = (syntax: ValueSyntax): ScalarStyle => ({
  strings: stringForms(syntax),
  python: syntax.keywords !== 'json',
});

/** How a layout writes its top-level values. */
export function topLevelOf({ values, rawUntil }: ArgumentLayout): ScalarStyle {
  return rawUntil ? { strings: [rawForm(`\n${rawUntil[0]}`)], python: true } : scalarStyle(values);
}

export function pythonKeyword(value: LiteralShape['value']): string | undefined {
  return value === null ? 'None' : typeof value === 'boolean' ? (value ? 'True' : 'False') : undefined;
}

/** The character that ends a key in a layout. */
export function keyTerminator({ afterKey }: ArgumentLayout): string {
  let first = afterKey;
  while (first.kind === 'sequence') first = first.items[0];
  return (first as { text: string }).text[0];
}
