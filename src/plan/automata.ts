import { compileGrammar } from '../automaton/compile.js';
import { rememberGrammar } from '../automaton/gbnf.js';
import type { Grammar } from '../automaton/grammar.js';
import type { Automaton } from '../mask/layout.js';
import type { ReportEntry } from '../schema/normal-form.js';

/** A chat goes back and forth between a few kinds of turn: forced and free, with reasoning and without. */
const KEPT = 4;

/** The automata of the latest kinds of turn. */
export class Automata {
  private readonly byKind = new Map<string, Automaton>();
  private readonly report: readonly ReportEntry[];

  constructor(report: readonly ReportEntry[]) {
    this.report = report;
  }

  /** `kind` is plain data that tells the grammar from the others. */
  get(kind: unknown, describe: () => Grammar): Automaton {
    const key = JSON.stringify(kind);
    const known = this.byKind.get(key);
    if (known) return known;
    const grammar = describe();
    const automaton = compileGrammar(grammar);
    rememberGrammar(automaton, grammar, this.report);
    if (this.byKind.size >= KEPT) this.byKind.delete([...this.byKind.keys()][0]);
    this.byKind.set(key, automaton);
    return automaton;
  }
}
