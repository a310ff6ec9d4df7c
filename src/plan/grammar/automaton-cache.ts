import { compileGrammar } from '../../automaton/compile/compile-grammar.js';
import type { Grammar } from '../../automaton/grammar.js';
import { rememberGrammar } from '../../automaton/grammar-sources.js';
import type { Automaton } from '../../mask/layout.js';
import { memoise } from '../../schema/memo.js';
import type { ReportEntry } from '../../schema/normal-form/normal-form.js';

/** A chat goes back and forth between a few kinds of turn: forced and free, with reasoning and without. */
const KEPT = 6;

/**
 * Gives a grammar's automaton, and compiles it only if it is not among the recent ones. `kind` is plain data that tells
 * the grammar from the others. With `openExcept`, its text may hold any control token but those.
 */
export type AutomatonCache = (kind: unknown, describe: () => Grammar, openExcept?: readonly string[]) => Automaton;

export function createAutomatonCache(report: readonly ReportEntry[]): AutomatonCache {
  const remembered = memoise<Automaton>(KEPT);
  return (kind, describe, openExcept) =>
    remembered(JSON.stringify(kind), () => {
      const grammar = describe();
      const automaton = compileGrammar(grammar, { openExcept });
      rememberGrammar(automaton, grammar, report);
      return automaton;
    });
}
