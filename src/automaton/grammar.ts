/**
 * A grammar describes what a model may write in a turn: fixed wording, free text, and values that fit a schema. The
 * formats and the plan build grammars with the functions below. compile/ turns one into an automaton, and gbnf/ prints
 * one for llama.cpp.
 */
import type { ValueNode } from '../schema/normal-form/normal-form.js';

/** How a format writes values. */
export interface ValueSyntax {
  /**
   * `'json'`: double quotes with JSON's escapes. `'python'`: either quote, with the same escapes, `\'` and no `\/`.
   * `{ quote }`: raw text between two of that marker.
   */
  readonly strings: 'json' | 'python' | { readonly quote: string };
  /** Whether keys usually have no quotes, and then end at the colon. */
  readonly bareKeys: boolean;
  /** Whether Python's `True`, `False` and `None` are taken beside JSON's keywords. */
  readonly keywords: 'json' | 'json-or-python';
  /** Whether a space usually follows a comma or a colon. */
  readonly spaced: boolean;
  /**
   * Set where no reader of ours follows the mask. A listed string's lone surrogate may then not be written as U+FFFD,
   * since nothing would turn it back.
   */
  readonly verbatim?: boolean;
  /** Set where the strings are an answer in words, as in the envelope, and so count as free text. */
  readonly prose?: boolean;
}

export const JSON_SYNTAX: ValueSyntax = { strings: 'json', bareKeys: false, keywords: 'json', spaced: true };

/**
 * How a format lists a call's arguments when they are not written as an object:
 * `(beforeKey key afterKey value afterValue)*`, with `separator` between them. A key is raw text that ends at
 * `afterKey`, which therefore starts with a literal or a marker.
 */
export interface ArgumentLayout {
  readonly beforeKey: Grammar;
  readonly afterKey: Grammar;
  readonly afterValue: Grammar;
  readonly separator: Grammar;
  /** The syntax of the values, and of everything nested in them. */
  readonly values: ValueSyntax;
  /**
   * Makes top-level strings raw text that cannot hold this closing tag. `afterValue` then starts with the tag, or with
   * a newline and the tag. Only at the top level may booleans and null have Python's spelling too.
   */
  readonly rawUntil?: string;
  /** A raw string may also stand between these two, as in XML's CDATA. It may then hold the closing tag. */
  readonly rawBlock?: readonly [open: string, close: string];
}

/** What a turn may say. A `Grammar` object that is used in several places is compiled once for each. */
export type Grammar =
  | { readonly kind: 'literal'; readonly text: string }
  | { readonly kind: 'marker'; readonly text: string }
  | { readonly kind: 'gap'; readonly usual: string }
  | ({ readonly kind: 'text' } & TextRules)
  | { readonly kind: 'pattern'; readonly source: string }
  | { readonly kind: 'sequence'; readonly items: readonly Grammar[] }
  | { readonly kind: 'choice'; readonly options: readonly Grammar[] }
  | { readonly kind: 'repeat'; readonly item: Grammar; readonly separator: Grammar; readonly max: number }
  | { readonly kind: 'names'; readonly entries: ReadonlyMap<string, Grammar>; spell(name: string): string }
  | { readonly kind: 'value'; readonly node: ValueNode; readonly syntax: ValueSyntax }
  | { readonly kind: 'arguments'; readonly node: ValueNode; readonly layout: ArgumentLayout };

export interface TextRules {
  /** The text holds none of these. Whatever follows it starts with one of them, or is the end of the turn. */
  readonly until: readonly string[];
  /** A regular expression that the start of the text must not match. */
  readonly unlessStarts?: string;
  /** The text stops once the turn has this many tokens. */
  readonly tokenBudget?: number;
}

/** Exactly this text, from ordinary tokens. */
export const literal = (text: string): Grammar => ({ kind: 'literal', text });

/** Exactly this text, as the control token of that spelling or in ordinary pieces. */
export const marker = (text: string): Grammar => ({ kind: 'marker', text });

/** Up to two spaces or newlines. `usual` is the spelling that forcing follows. */
export const gap = (usual = ''): Grammar => ({ kind: 'gap', usual });

/** Free text, possibly empty. */
export const text = (rules: TextRules): Grammar => ({ kind: 'text', ...rules });

/** Text that the whole of a regular expression matches, such as a call id. */
export const pattern = (source: string): Grammar => ({ kind: 'pattern', source });

export const sequence = (...items: Grammar[]): Grammar => ({ kind: 'sequence', items });

export const choice = (...options: Grammar[]): Grammar => ({ kind: 'choice', options });

export const NOTHING: Grammar = sequence();

export const optional = (item: Grammar): Grammar => choice(item, NOTHING);

/** From one to `max` items. An item is never empty. */
export const repeat = (item: Grammar, separator: Grammar, max = Infinity): Grammar => ({
  kind: 'repeat',
  item,
  separator,
  max,
});

/** One of the tools' names, then the grammar that goes with it. One name may be a prefix of another. */
export const names = (entries: ReadonlyMap<string, Grammar>, spell: (name: string) => string = String): Grammar => ({
  kind: 'names',
  entries,
  spell,
});

/** A value that fits `node`. For a syntax other than JSON, `node` comes from `writable`. */
export const value = (node: ValueNode, syntax: ValueSyntax = JSON_SYNTAX): Grammar => ({ kind: 'value', node, syntax });

/** The members of an object that fits `node`, which comes from `writable`. Empty if the object is. */
export const argumentList = (node: ValueNode, layout: ArgumentLayout): Grammar => ({ kind: 'arguments', node, layout });
