import type { Automaton } from '../mask/layout.js';
import type { ReportEntry } from '../schema/normal-form/normal-form.js';
import type { Grammar } from './grammar.js';

interface GrammarSource {
  readonly grammar: Grammar;
  readonly report: readonly ReportEntry[];
}

/**
 * The grammar that each automaton was compiled from, for `toGbnf`. It is kept apart so that an automaton is cheap to
 * post.
 */
export const grammarSources = new WeakMap<Automaton, GrammarSource>();

export function rememberGrammar(automaton: Automaton, grammar: Grammar, report: readonly ReportEntry[]): void {
  grammarSources.set(automaton, { grammar, report });
}
