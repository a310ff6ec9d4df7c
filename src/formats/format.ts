import type { ArgumentLayout, Grammar, ValueSyntax } from '../automaton/grammar.js';
import type { Quirks } from '../template/quirks.js';

/** A family of models, known by its chat template. One that has a way to write calls is a `Format`. */
export interface Family {
  /** Texts that the source of the family's templates holds, and texts that it does not. */
  readonly signs: { readonly has: readonly string[]; readonly lacks?: readonly string[] };
  /** What those templates need beyond the common rules. They follow the signs, whichever format a plan asks for. */
  readonly quirks?: Quirks;
}

/**
 * A family with its wire format, which is the text in which its models write tool calls. The mask's grammar, the reader
 * and the history writer all derive from this declaration. Every `Grammar` in it is fixed wording: literals, markers
 * and gaps, in sequences and choices. The first option of a choice is the usual one.
 */
export interface Format<Name extends string = string> extends Family {
  readonly name: Name;
  /** The ways to write calls. History is written in the first. */
  readonly forms: readonly CallForm[];
  /** The markers round reasoning. They are given only where probing the template cannot find them. */
  readonly reasoning?: Enclosure;
  /** What the model writes round its text. */
  readonly answer?: Enclosure;
  /** Markers that end a turn, besides the model's end tokens. */
  readonly stop?: readonly string[];
  /** The id under which the template takes the `index`th call of a conversation. */
  readonly callId?: (call: { id: string; name: string }, index: number) => string;
  /** Whether tools are listed without OpenAI's `function` wrapper. */
  readonly flatTools?: boolean;
  /** The markers round the definitions in the system text, where the template leaves them to its caller. */
  readonly toolList?: readonly [open: string, close: string];
}

/** The wording before and after a stretch of text. */
export interface Enclosure {
  readonly open: Grammar;
  readonly close: Grammar;
}

/** One way to write the calls of a turn: `open call (separator call)* close`. */
export interface CallForm {
  /** The whitespace that usually comes first. */
  readonly lead?: string;
  /**
   * The text that ends free text and commits the model to a call. By default it is the form's first word, so set it to a
   * longer start of the form where that word may stand in prose, even as a part of another word.
   */
  readonly opener?: string;
  readonly open?: Grammar;
  readonly call: readonly (Grammar | CallSlot)[];
  /** What stands between two calls. A form without it has no parallel calls. */
  readonly separator?: Grammar;
  readonly close?: Grammar;
  /** Set if no marker announces this form, so that it counts only where the text would start. */
  readonly leading?: boolean;
}

/** A part of a call that varies. The mask's slots (`SlotKind`) are another thing: the places where a model chooses. */
export type CallSlot =
  /** The tool's name, unquoted. It ends where the next piece starts. */
  | { readonly kind: 'name' }
  /** An id that the model makes up. Calls get our own, so the reader passes over it. */
  | { readonly kind: 'serial'; readonly pattern: string; readonly of: 'id' | 'index' }
  | { readonly kind: 'object'; readonly syntax: ValueSyntax }
  | { readonly kind: 'list'; readonly layout: ArgumentLayout }
  /** `{"name": …, "<argumentsKey>": {…}}`, which may end in an `"id"` if there is an `idPattern`. */
  | { readonly kind: 'json-call'; readonly argumentsKey: string; readonly idPattern?: string };

/** Forms are searched for this very object, so a declaration must use it and not a copy. */
export const NAME: CallSlot = { kind: 'name' };

/** The arguments as one object, such as `{"city": "Oslo"}`. */
export const objectIn = (syntax: ValueSyntax): CallSlot => ({ kind: 'object', syntax });

/** The arguments one by one, such as `city="Oslo", days=2` or a tag for each. */
export const listIn = (layout: ArgumentLayout): CallSlot => ({ kind: 'list', layout });

/** The name and the arguments in one JSON object. A form that has this needs no `NAME`. */
export const jsonCall = (argumentsKey = 'arguments', idPattern?: string): CallSlot => ({
  kind: 'json-call',
  argumentsKey,
  idPattern,
});
