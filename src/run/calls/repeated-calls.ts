/**
 * A small model can fall into making one call over and over, and a handler that pays or sends would run each time. So
 * two kinds of call do not run: those of a turn that repeats the last two turns, which had the same results, and the
 * copies of a call that one turn has too many times. Both follow from the history alone, so the verdict is the same
 * after a pause or a reload.
 */
import { ToolmaskError } from '../../errors.js';
import { inputOf } from '../../formats/write/history.js';
import { LIMITS } from '../../limits.js';
import { isObject } from '../../schema/json.js';
import type { Message, ToolCall } from '../../template/messages.js';
import { type HistoryStep, stepsOf } from '../history/history.js';
import type { SettledCall } from './execute.js';

const SAME_AS_BEFORE =
  'This call did not run: it was just made twice, with the same result. Answer the user with what you have.';
const SAME_IN_TURN = `This call did not run: the turn has it over ${LIMITS.identicalCalls} times, so only the first ran.`;

/** For each call of a turn that must not run, what the model and the app are told in its place. */
export function repeatsIn(step: HistoryStep, messages: readonly Message[]): (SettledCall | undefined)[] {
  const calls = step.pairings.map(({ call }) => call);
  const keys = calls.map(keyOf);
  const isThirdTime = repeatsLastTwo(step, messages);
  return calls.map(({ id, function: { name } }, index) => {
    const key = keys[index];
    const isSpare = keys.indexOf(key) < index && keys.filter((other) => other === key).length > LIMITS.identicalCalls;
    if (!isThirdTime && !isSpare) return undefined;
    const content = isThirdTime ? SAME_AS_BEFORE : SAME_IN_TURN;
    return {
      outcome: { error: new ToolmaskError('repetition', content, { tool: name }) },
      message: { role: 'tool', tool_call_id: id, content },
    };
  });
}

/** Whether the history ends in a turn that was stopped as a repeat, after which the model must answer. */
export const endsInRepeat = (messages: readonly Message[]): boolean =>
  messages.at(-1)?.role === 'tool' && messages.at(-1)?.content === SAME_AS_BEFORE;

function repeatsLastTwo(step: HistoryStep, messages: readonly Message[]): boolean {
  // The filter leaves out the turn itself, which may be in the history already, and turns that were stopped as repeats.
  // It keeps the user's messages, so a call that the user asks for again is no repeat.
  const ran = stepsOf(messages).filter(({ pairings }) =>
    pairings.every(({ result }) => result && result.content !== SAME_AS_BEFORE),
  );
  const [first, second] = ran.slice(-2);
  const callsOf = ({ pairings }: HistoryStep) => sorted(pairings.map(({ call }) => keyOf(call)));
  const resultsOf = ({ pairings }: HistoryStep) =>
    sorted(pairings.map(({ call, result }) => keyOf(call) + JSON.stringify(result?.content)));
  return second !== undefined && callsOf(step) === callsOf(second) && resultsOf(first) === resultsOf(second);
}

const sorted = (texts: string[]): string => texts.sort().join('\n');

/** A text that is the same for two calls that differ only in their ids, their spacing and the order of their keys. */
function keyOf(call: ToolCall): string {
  return JSON.stringify([call.function.name, inputOf(call)], (_, value) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}
