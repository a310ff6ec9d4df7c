/** How each syntax spells strings, keys and keywords. */
import { JSON_QUOTED, PYTHON_DOUBLE_QUOTED, PYTHON_SINGLE_QUOTED, type Quotes, RAW } from '../mask/layout.js';
import type { LiteralShape, StringShape } from '../schema/normal-form/normal-form.js';
import { type ArgumentLayout, type Grammar, literal, marker, NOTHING, type ValueSyntax } from './grammar.js';

/** One way to write a string. */
export interface StringForm {
  readonly open: Grammar;
  readonly close: Grammar;
  readonly quoting: number;
  /** The characters that may follow raw text. */
  readonly followers?: string;
  /** The tag that ends raw text which has no `close`. */
  readonly until?: string;
}

const quoted = (quote: string, quoting: number): StringForm => ({
  open: literal(quote),
  close: literal(quote),
  quoting,
});

export const JSON_FORMS = [quoted('"', JSON_QUOTED)];
const PYTHON_FORMS = [quoted("'", PYTHON_SINGLE_QUOTED), quoted('"', PYTHON_DOUBLE_QUOTED)];

export function rawForm(followers: string, open: Grammar = NOTHING, close: Grammar = open): StringForm {
  return { open, close, quoting: RAW, followers };
}

/** The forms in which a string shape is written: all of them, unless `writable` has given it one. */
export const formsFor = ({ form }: StringShape, forms: readonly StringForm[]): readonly StringForm[] =>
  form === undefined ? forms : [forms[form]];

export const quotesOf = (forms: readonly StringForm[]): Quotes[] =>
  forms.map(({ open, close, quoting, until }) => ({ open: textOf(open), close: textOf(close), quoting, until }));

const textOf = (wording: Grammar): string => (wording === NOTHING ? '' : firstText(wording));

/** The characters that some serialiser escapes, and so some model does. */
const ESCAPABLE = /([^ -~]|["'\\/<>&=+])/u;

/**
 * A declared key or a listed string in pieces, each with its spellings between quotes. The usual one is first. With
 * `asPrompted`, a lone surrogate may be written as a prompt shows it, which is U+FFFD.
 */
export function spellPieces(text: string, quoting: number, asPrompted = false): string[][] {
  if (quoting === RAW || !ESCAPABLE.test(text)) return [[text]];
  return text.split(ESCAPABLE).map((piece, index) => {
    if (index % 2 === 0) return [piece];
    const characters = asPrompted && !piece.isWellFormed() ? [piece, '\ufffd'] : [piece];
    return characters.flatMap((character) => spellCharacter(character, quoting));
  });
}

function spellCharacter(character: string, quoting: number): string[] {
  const isJson = quoting === JSON_QUOTED;
  const code = character.codePointAt(0) as number;
  const escaped = JSON.stringify(character).slice(1, -1);
  const spellings = [escaped];
  if (character === (isJson ? '/' : "'")) spellings.push(`\\${character}`);
  if (quoting === PYTHON_SINGLE_QUOTED && character === "'") spellings.shift();
  if (quoting === PYTHON_SINGLE_QUOTED && character === '"') spellings.unshift(character);

  const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, '0');
  const numeric = [character.replace(/./gs, (unit) => `\\u${hex(unit.charCodeAt(0), 4)}`)];
  if (!isJson && code <= 0xff) numeric.push(`\\x${hex(code, 2)}`);
  if (!isJson && code > 0xffff) numeric.push(`\\U${hex(code, 8)}`);
  const capitals = numeric.map((spelling) => spelling.replace(/[a-f]/g, (digit) => digit.toUpperCase()));
  return [...new Set([...spellings, ...numeric, ...capitals])];
}

function stringForms({ strings }: ValueSyntax): readonly StringForm[] {
  if (typeof strings === 'object') return [rawForm(strings.quote[0], marker(strings.quote))];
  return strings === 'json' ? JSON_FORMS : PYTHON_FORMS;
}

/** Where keys are bare, one may still be quoted, which is the only way to write some. */
export const keyForms = (syntax: ValueSyntax): readonly StringForm[] =>
  syntax.bareKeys ? [rawForm(':'), ...stringForms(syntax)] : stringForms(syntax);

/** A bare key cannot start with whitespace, which readers skip, or with what closes its list. */
export const canBeBare = (key: string): boolean => !/^[\s})]/.test(key);

export interface ScalarStyle {
  readonly strings: readonly StringForm[];
  /** Whether Python's keywords are taken beside JSON's. */
  readonly python: boolean;
}

export const scalarStyle = (syntax: ValueSyntax): ScalarStyle => ({
  strings: stringForms(syntax),
  python: syntax.keywords !== 'json',
});

/** How a layout writes its top-level values. */
export function topLevelOf({ values, rawUntil, rawBlock }: ArgumentLayout): ScalarStyle {
  if (!rawUntil) return scalarStyle(values);
  const strings: StringForm[] = [{ ...rawForm(`\n${rawUntil[0]}`), until: rawUntil }];
  if (rawBlock) strings.push(rawForm(rawBlock[1][0], literal(rawBlock[0]), literal(rawBlock[1])));
  return { strings, python: true };
}

export function pythonKeyword(value: LiteralShape['value']): string | undefined {
  return value === null ? 'None' : typeof value === 'boolean' ? (value ? 'True' : 'False') : undefined;
}

/** The literal or marker with which some wording starts. */
export function firstText(wording: Grammar): string {
  let first = wording;
  while (first.kind === 'sequence') first = first.items[0];
  return (first as { text: string }).text;
}

/** Whether a layout's raw values stand on lines of their own. Those newlines are not part of them. */
export const hasOwnLines = ({ rawUntil, afterValue }: ArgumentLayout): boolean =>
  rawUntil !== undefined && firstText(afterValue).startsWith('\n');

/** On its own lines, a value may mention its closing tag. The tag still ends it if one of these and another tag follow. */
export const GAPS_AFTER_TAG: readonly string[] = ['', ' ', '\n', '\n\n', '\r\n'];

/** The wording without the first character of its first literal. */
export function withoutFirstCharacter(wording: Grammar): Grammar {
  if (wording.kind !== 'sequence') return literal(firstText(wording).slice(1));
  return { ...wording, items: wording.items.with(0, withoutFirstCharacter(wording.items[0])) };
}
