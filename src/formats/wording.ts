/**
 * Wording is the fixed text of a format, such as `<tool_call>` and the newline after it. The mask compiles it as a
 * grammar. This file gives the reader and the history writer what they need of the same wording.
 */
import { type Grammar, gap, literal, sequence } from '../automaton/grammar.js';
import { getOrMake } from '../schema/memo.js';

/** One way to write fixed wording. Whitespace may come before each word. */
export type Words = readonly string[];

const knownSpellings = new WeakMap<Grammar, readonly Words[]>();

/** Every way to write fixed wording, the usual one first. */
export function spellings(wording: Grammar): readonly Words[] {
  return getOrMake(knownSpellings, wording, () => listSpellings(wording));
}

function listSpellings(wording: Grammar): readonly Words[] {
  switch (wording.kind) {
    case 'literal':
    case 'marker':
      return [wording.text.match(/\S+/g) ?? []];
    case 'choice':
      return wording.options.flatMap(spellings);
    case 'sequence':
      return wording.items.reduce<Words[]>(
        (heads, item) => heads.flatMap((head) => spellings(item).map((tail) => [...head, ...tail])),
        [[]],
      );
    default:
      return [[]];
  }
}

/** The words that can start the wording. */
export function firstWords(...wordings: Grammar[]): string[] {
  return [...new Set(wordings.flatMap(spellings).flatMap((words) => words.slice(0, 1)))];
}

/** The usual spelling, whitespace included. `mark` is applied to each marker. */
export function spell(wording: Grammar, mark: (marker: string) => string = String): string {
  switch (wording.kind) {
    case 'literal':
      return wording.text;
    case 'marker':
      return mark(wording.text);
    case 'gap':
      return wording.usual;
    case 'choice':
      return spell(wording.options[0], mark);
    case 'sequence':
      return wording.items.map((item) => spell(item, mark)).join('');
    default:
      return '';
  }
}

/** A regular expression for any of the wordings, however they are spaced. */
export function toPattern(...wordings: Grammar[]): string {
  const options = wordings.flatMap(spellings).map((words) => words.map(escapePattern).join('\\s*'));
  return `\\s*(?:${options.join('|')})`;
}

export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

export const opening = (bracket: string): Grammar => sequence(literal(bracket), gap());

export const closing = (bracket: string): Grammar => sequence(gap(), literal(bracket));

export const COMMA = sequence(literal(','), gap(' '));

export const jsonKey = (key: string): Grammar => sequence(literal(`"${key}"`), literal(':'), gap(' '));
