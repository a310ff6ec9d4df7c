import type { Automaton } from '../mask/layout.js';
import type { ReportEntry } from '../schema/normal-form/normal-form.js';
import type { Grammar } from './grammar.js';

interface Origin {
  readonly grammar: Grammar;
  readonly report: readonly ReportEntry[];
}

/** Kept beside the automaton, not in it, so that it stays cheap to post and only `toGbnf`'s users pay for the rest. */
export const origins = new WeakMap<Automaton, Origin>();

export function rememberGrammar(automaton: Automaton, grammar: Grammar, report: readonly ReportEntry[]): void {
  origins.set(automaton, { grammar, report });
}
