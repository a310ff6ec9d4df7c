/**
 * How many tokens a reply may take is known only once its prompt is counted, after its turn is made. Reasoning must not
 * use them all up, so this file lets the run ask for a turn's automaton again with a smaller budget for it.
 */
import type { Automaton } from '../../mask/layout.js';
import type { ReasoningStart } from './framing.js';

type ForRoom = (room: number) => Automaton;

const forRoom = new WeakMap<Automaton, ForRoom>();
const limited = new WeakSet<Automaton>();

/** A turn's automaton. Where reasoning has only the default limit, it can be had again for a smaller room. */
export function turnAutomaton(start: ReasoningStart, compile: (start: ReasoningStart) => Automaton): Automaton {
  const automaton = compile(start);
  const { budget, sharesRoom } = start;
  if (budget !== undefined) limited.add(automaton);
  if (sharesRoom && budget) {
    const within = (room: number): number => Math.max(0, Math.min(budget, Math.floor(room / 2)));
    forRoom.set(automaton, (room) => compile({ ...start, budget: within(room) }));
  }
  return automaton;
}

/**
 * For a turn whose `thinking` was left out and that may reason: a function from the tokens that the reply may take to
 * the automaton that leaves half of them for what follows the reasoning.
 */
export const automatonForRoom = (automaton: Automaton): ForRoom | undefined => forRoom.get(automaton);

/** Whether a turn's automaton closes a block of reasoning by itself. */
export const limitsReasoning = (automaton: Automaton): boolean => limited.has(automaton);
