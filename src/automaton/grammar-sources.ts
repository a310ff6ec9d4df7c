import type { Automaton } from '../mask/layout.js';
import type { ReportEntry } from '../schema/normal-form/normal-form.js';
import type { Grammar } from './grammar.js';

interface GrammarSource {
  readonly grammar: Grammar;
  readonly report: readonly ReportEntry[];
}

/** Kept beside the automaton, not in it, so that it stays cheap to post and only `toGbnf`'s users pay for the rest. */
export const grammarSources = new WeakMap<Automaton, GrammarSource>();

export function rememberGrammar(automaton: Automaton, grammar: Grammar, report: readonly ReportEntry[]): void {
  grammarSources.set(automaton, { grammar, report });
}
