/**
 * The interface that `pick`, `day`, `time` and `quote` are written on, and on which an app writes a field of its own.
 *
 * Code finds what a message might mean, the model says which of its words go with which field, and code turns those
 * words into a value. A field that has only `find` offers the model what it found. One that has `read` offers it any
 * stretch of the message as well.
 */
import { ToolmaskError } from '../errors.js';
import { BOOLEAN, checkOptions, either, FUNCTION, type Rule, type Rules, STRING, STRINGS } from '../options.js';
import type { FieldSet } from '../plan/tools/field-set.js';

export type Awaitable<Value> = Value | PromiseLike<Value>;

/** What every field takes. */
export interface FieldOptions<Value, Optional extends boolean = boolean> {
  /** Tells the model what the field is for. */
  readonly description?: string;
  /** The call may go without the field, and the user is not asked for it. */
  readonly optional?: Optional;
  /** Gives the value for when the user named none. If it gives none either, the field is missing. */
  readonly default?: () => Awaitable<Value | null | undefined>;
  /** The question for when the field is missing, or several values fit. */
  readonly ask?: string;
}

/** A value that a message names, at `text.slice(start, end)`. Several at one place are readings to ask about. */
export interface Mention<Value> {
  readonly start: number;
  readonly end: number;
  readonly value: Value;
  /** Other ways in which the model may write it, besides the user's words and the value's label. */
  readonly spellings?: readonly string[];
  /** It is the end of a span, as in "until Friday". Of the fields that find it, only the last may have it. */
  readonly ends?: boolean;
  /** It may well be chance, so unless the model points at it, the user is asked. */
  readonly unsure?: boolean;
}

/** What some words stand for. With one value the field is settled. With none or several, the user is asked. */
export interface Reading<Value> {
  readonly values: readonly Value[];
  /** The user is asked even if there is only one. */
  readonly unsure?: boolean;
  /** All of the values are meant. It is for a field that takes `many`. */
  readonly together?: boolean;
}

/** The message that a field reads. */
export interface FieldRequest {
  readonly text: string;
  /** The texts of this exchange and the one before it, newest first, without the message itself. */
  readonly recent: readonly { readonly text: string; readonly isResult: boolean }[];
  /** The ids and labels of the values that the latest call among those had. */
  readonly recentValues: readonly { readonly id: unknown; readonly label: string }[];
  /**
   * What a word is, in lower case and without accents: a small one such as "the" or "it", one that the tool or another
   * field accounts for, or one that may be a name.
   */
  roleOf(word: string): 'small' | 'known' | 'name';
}

export interface FieldDefinition<Value> {
  /** Tells the model what to write. It follows the `description`, and must not change with the app's data. */
  readonly hint?: string;
  /** The values that the message names. */
  find?(request: FieldRequest): Awaitable<readonly Mention<Value>[]>;
  /** What the words that the model pointed at stand for. They are empty if a required field got none. */
  read?(words: string, request: FieldRequest): Awaitable<Reading<Value>>;
  /** The value that a message which names none may mean, since it was just spoken of. */
  recall?(request: FieldRequest): Awaitable<Value | undefined>;
  /** Words that mean something to `read` and are no value's name, such as "all tasks". They can answer a question. */
  readonly phrases?: readonly string[];
  /** A value in words, as a question offers it. By default, it is the string itself or its JSON. */
  label?(value: Value): string;
  /** For values that are not plain JSON, or that may go away: the JSON by which a history keeps one. */
  id?(value: Value): unknown;
  /** The values that have these ids now, with undefined for each that is gone. */
  byIds?(ids: readonly unknown[]): Awaitable<readonly (Value | undefined)[]>;
  /** The handler gets a list of values. */
  readonly many?: boolean;
  /** The languages that users write in. By default, the browser's and English. */
  readonly locale?: string | readonly string[];
}

/** A member of `fields({ … })`, which gives the handler an `Output`. */
export interface Field<Output = unknown, Optional extends boolean = boolean> {
  readonly '~field': FieldDefinition<unknown> & FieldOptions<unknown>;
  /** Carries the types. It is never set. */
  readonly '~types'?: { output: Output; optional: Optional };
}

/** A field with its name in a tool. */
export type NamedField = Field['~field'] & { readonly name: string; readonly isQuote?: true };

/** What `fields()` gives a chat, as this layer knows it. */
export type OwnFieldSet = FieldSet & {
  readonly named: readonly NamedField[];
  /** How many members it has, those that are plain schemas included. */
  readonly size: number;
};

/** The most choices that a question offers. */
export const MOST_CHOICES = 8;

export const LOCALE: Rule = either(STRING, STRINGS);

export const FIELD_RULES: Rules<FieldOptions<unknown>> = {
  description: STRING,
  optional: BOOLEAN,
  default: FUNCTION,
  ask: STRING,
};

const DEFINITION_RULES: Rules<FieldDefinition<unknown>> = {
  hint: STRING,
  find: FUNCTION,
  read: FUNCTION,
  recall: FUNCTION,
  phrases: STRINGS,
  label: FUNCTION,
  id: FUNCTION,
  byIds: FUNCTION,
  many: BOOLEAN,
  locale: LOCALE,
};

/**
 * Makes a field of your own.
 *
 * @example
 * const euros = field({
 *   ask: 'How much?',
 *   find: ({ text }) =>
 *     [...text.matchAll(/€ ?(\d+)/g)].map(({ 0: words, 1: digits, index }) => ({
 *       start: index,
 *       end: index + words.length,
 *       value: Number(digits),
 *     })),
 * });
 */
export function field<Value, const Optional extends boolean = false, const Many extends boolean = false>(
  definition: FieldDefinition<Value> & FieldOptions<NoInfer<Value>, Optional> & { readonly many?: Many },
): Field<Many extends true ? Value[] : Value, NoInfer<Optional>> {
  const checked = checkOptions<Field['~field']>(definition, { ...FIELD_RULES, ...DEFINITION_RULES });
  if (!checked.find && !checked.read) throw new ToolmaskError('invalid-option', 'A field needs `find` or `read`.');
  if (!checked.id !== !checked.byIds) {
    throw new ToolmaskError('invalid-option', 'A field needs both `id` and `byIds`, or neither.');
  }
  return { '~field': checked };
}
