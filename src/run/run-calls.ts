import type { Tools } from '../plan/tool.js';
import type { Message } from '../template/messages.js';
import type { Call, CallOutcome } from './events.js';
import { cancelled, execute, type Settled } from './execute.js';
import type { History } from './history.js';
import { whenAborted } from './stopping.js';

export interface CallTurn {
  /** The assistant's message, and the results that it had before a pause. */
  readonly opening: readonly Message[];
  readonly calls: readonly Call[];
  readonly tools: Tools;
}

/**
 * Runs valid calls in order, up to the first whose tool has no `execute`, and adds the turn to the history in one step.
 * Returns whether every call has its result.
 */
export async function runCalls(
  { opening, calls, tools }: CallTurn,
  history: History,
  signal: AbortSignal,
  onOutcome: (index: number, outcome: CallOutcome) => void,
): Promise<boolean> {
  const settled: Settled[] = [];
  const record = () => {
    const earlier = history.messages.filter((message) => !opening.includes(message));
    history.messages = [...earlier, ...opening, ...settled.map(({ message }) => message)];
  };

  let started = 0;
  let giveUp = () => {};
  // The turn is recorded within `abort()`, so a history that the app assigns next is never written over.
  const stopListening = whenAborted(signal, () => {
    for (const [index, call] of calls.entries()) settled[index] ??= cancelled(call, index < started);
    record();
    // A handler has until the next task to answer the abort. One that ignores it is left behind.
    setTimeout(() => giveUp());
  });

  for (const [index, call] of calls.entries()) {
    const tool = tools[call.name];
    if (tool?.execute && !signal.aborted) {
      started++;
      const result = await new Promise<Settled>((resolve) => {
        giveUp = () => resolve(settled[index]);
        execute(tool, call, signal).then(resolve);
      });
      const provisional = settled[index]?.message;
      settled[index] = result;
      if (provisional && provisional !== result.message && history.messages.includes(provisional)) {
        history.messages = history.messages.with(history.messages.indexOf(provisional), result.message);
      }
    }
    if (!settled[index]) break;
    onOutcome(index, settled[index].outcome);
  }
  stopListening();

  if (!signal.aborted) record();
  return settled.length === calls.length;
}
