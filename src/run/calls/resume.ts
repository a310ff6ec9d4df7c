import { ToolmaskError } from '../../errors.js';
import { fieldSetOf } from '../../plan/tools/field-set.js';
import { checkCall } from '../../plan/tools/planned-tool.js';
import type { Tools } from '../../plan/tools/tool.js';
import type { ToolCall } from '../../template/messages.js';
import type { Call, Certainty } from '../events.js';
import { validateWithLibrary } from '../generate/validate-with-library.js';
import type { HistoryStep } from '../history/history.js';
import { denied, withOutput } from './execute.js';
import { mayPause, storedInput } from './pending.js';
import type { TurnOfCalls } from './run-calls.js';

/** What the app has said of the call that waits. */
export type Decision = { type: 'approve' } | { type: 'deny'; reason?: string } | { type: 'answer'; output: unknown };

/**
 * Makes a turn from the history ready for `runCalls`, with the app's decision on its next call if there is one. The app
 * may have stored and edited the history, so the calls that have no result are validated again.
 */
export async function resumedTurn(
  step: HistoryStep,
  tools: Tools,
  certainties: ReadonlyMap<string, Certainty>,
  decision?: Decision,
): Promise<TurnOfCalls> {
  const next = step.pairings.findIndex(({ result }) => !result);
  const { call: stored } = step.pairings[next];
  const { id } = stored;
  const { name } = stored.function;
  const tool = tools[name];
  const refuse = (code: 'invalid-option' | 'invalid-message', problem: string) =>
    new ToolmaskError(code, `The call "${id}" ${problem}`, { tool: name });

  if (decision?.type === 'approve' && tool && !tool.execute) {
    throw refuse('invalid-option', 'is to a tool with no `execute`. Give its output with `chat.answer`.');
  }
  if (decision?.type === 'answer' && tool?.execute) {
    throw refuse('invalid-option', 'is to a tool that has `execute`. Use `chat.approve` or `chat.deny`.');
  }
  // No run pauses before a call that needs nobody. So the app has removed this turn's results, and running its calls
  // could well run them a second time.
  if (!decision && !stored.stage && next === 0 && !mayPause(tool)) {
    throw refuse('invalid-message', 'has no result. Append its result, or remove the message that holds it.');
  }

  const calls: Call[] = [];
  const needsNoInput = decision && decision.type !== 'approve';
  let fault: unknown;
  for (const [index, { call, result }] of step.pairings.entries()) {
    if (result) continue;
    // Confidences are not saved with the messages. After a reload it is 0, so that an app that asks when in doubt asks.
    const certainty = certainties.get(call.id) ?? { confidence: 0 };
    try {
      calls[index] = { ...(await validated(call, tools)), ...certainty };
    } catch (thrown) {
      // A denial or an answer runs nothing, so it is recorded even if its call, or a later one, is no longer valid.
      if (!needsNoInput) throw thrown;
      if (index === next) calls[index] = { id, name, input: storedInput(call), ...certainty };
      else fault ??= thrown;
    }
  }

  const turn = { step, calls, tools, fault };
  if (decision?.type === 'approve') return { ...turn, first: 'run' };
  if (decision?.type === 'deny') return { ...turn, first: denied(calls[next], decision.reason) };
  if (decision?.type === 'answer') return { ...turn, first: await withOutput(tool, calls[next], decision.output) };
  // `needsApproval` is not asked again, since a second answer might let the call through unapproved.
  return !stored.stage && mayPause(tool) ? { ...turn, first: 'wait' } : turn;
}

/** A stored call with the input that its handler gets. Its fields have the very values that they were settled on. */
export async function validated(call: ToolCall, tools: Tools): Promise<Omit<Call, 'confidence'>> {
  const { id } = call;
  const { name } = call.function;
  const tool = tools[name];
  if (!tool) {
    const problem = `The history's call "${id}" is to "${name}", which is not among the tools. Deny it, or answer it.`;
    throw new ToolmaskError('unknown-tool', problem, { tool: name });
  }
  const input = storedInput(call);
  const error = checkCall(name, tool, input);
  if (error) throw error;
  const checked = await validateWithLibrary(tool.input, input, name);
  if (checked.error) throw checked.error;
  const values = call.fields?.open.length === 0 && (await fieldSetOf(tool.input)?.values(call.fields, name));
  return { id, name, input: values ? { ...(checked.value as object), ...values } : checked.value };
}
