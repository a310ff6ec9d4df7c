/**
 * A small model can fall into making one call over and over. But users ask for that too, as in "go forward three
 * slides", and in any language. What tells the two apart is that a loop does not end by itself. So a repeat runs, and
 * is called a loop only once the run is out of turns.
 *
 * Nobody has asked for two kinds of repeat, which do not run: a call that has failed twice in the same way, and one that
 * was cut short and may have taken effect. All of this follows from the history, so it holds after a pause or a reload.
 */
import { ToolmaskError } from '../../errors.js';
import { isErrorResult } from '../../plan/tools/call-results.js';
import { isObject } from '../../schema/json.js';
import { inputOf } from '../../template/call-input.js';
import type { Message, ToolCall } from '../../template/messages.js';
import { callsOfLastRequest, type HistoryStep, mayHaveRun, stepsOf } from '../history/history.js';
import type { SettledCall } from './execute.js';

const SAME_AS_BEFORE =
  'This call did not run: it was just made twice, with the same result. Answer the user with what you have.';
const MAY_HAVE_RUN = 'This call did not run: the same one may already have taken effect. Tell the user so.';

/** For each call of a turn that must not run, what the model and the app are told in its place. */
export function repeatsIn(step: HistoryStep, messages: readonly Message[]): (SettledCall | undefined)[] {
  const repeated = repeatedTurn(messages, 2);
  const failsAgain =
    repeated?.pairings.every(({ result }) => isErrorResult(result)) && callsOf(step) === callsOf(repeated);
  const inDoubt = callsOfLastRequest(messages).flatMap(({ call, result }) => (mayHaveRun(result) ? keyOf(call) : []));
  return step.pairings.map(({ call }) => {
    if (!failsAgain && !(inDoubt.length > 0 && inDoubt.includes(keyOf(call)))) return undefined;
    const content = failsAgain ? SAME_AS_BEFORE : MAY_HAVE_RUN;
    return {
      outcome: { error: new ToolmaskError('repetition', content, { tool: call.function.name }) },
      message: { role: 'tool', tool_call_id: call.id, content },
    };
  });
}

/** Whether the history ends in a turn that was stopped as a repeat, after which the model must answer. */
export function endsInRepeat(messages: readonly Message[]): boolean {
  const last = messages.at(-1);
  return last?.role === 'tool' && (last.content === SAME_AS_BEFORE || last.content === MAY_HAVE_RUN);
}

/** The error for a run that has used up its turns, which says so if the model was going round in a circle. */
export function outOfTurns(messages: readonly Message[], maxTurns: number): ToolmaskError {
  const advice = 'Raise `maxTurns`, or call `send(null)` to go on.';
  const tool = repeatedTurn(messages, 3)?.pairings[0].call.function.name;
  if (tool === undefined) {
    return new ToolmaskError('max-turns', `The model was still calling tools after ${maxTurns} turns. ${advice}`);
  }
  const problem = `After ${maxTurns} turns the model was still making the same call to "${tool}", with the same result.`;
  return new ToolmaskError('repetition', `${problem} If the user asked for that: ${advice}`, { tool });
}

/** The last turn that ran, if so many in a row had the same calls and the same results. */
function repeatedTurn(messages: readonly Message[], times: number): HistoryStep | undefined {
  // The filter leaves out a turn that is under way, and turns that were stopped as repeats. It keeps the user's
  // messages, so a call that the user asks for again is no repeat.
  const last = stepsOf(messages)
    .filter(({ pairings }) => pairings.every(({ result }) => result && result.content !== SAME_AS_BEFORE))
    .slice(-times);
  const isSame = (step: HistoryStep) => step.pairings.length > 0 && resultsOf(step) === resultsOf(last[0]);
  return last.length === times && last.every(isSame) ? last[0] : undefined;
}

const sorted = (texts: string[]): string => texts.sort().join('\n');

const callsOf = ({ pairings }: HistoryStep) => sorted(pairings.map(({ call }) => keyOf(call)));

const resultsOf = ({ pairings }: HistoryStep) =>
  sorted(pairings.map(({ call, result }) => keyOf(call) + JSON.stringify(result?.content)));

/** A text that is the same for two calls that differ only in their ids, their spacing and the order of their keys. */
function keyOf(call: ToolCall): string {
  return JSON.stringify([call.function.name, inputOf(call)], (_, value) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}
