import { messageOf, ToolmaskError } from '../../errors.js';
import { DECLINED, errorResult, NOT_RUN } from '../../plan/tools/call-results.js';
import type { Tool } from '../../plan/tools/tool.js';
import { isObject } from '../../schema/json.js';
import type { ToolMessage } from '../../template/messages.js';
import { callbackError } from '../async/abort.js';
import type { Call, CallOutcome } from '../events.js';
import { INTERRUPTED, STARTED_ELSEWHERE } from '../history/history.js';
import { textOf } from './text-of.js';

/** What came of a call: the outcome that the app gets, and the message that the model reads. */
export interface SettledCall {
  readonly outcome: CallOutcome;
  readonly message: ToolMessage;
  /** What the run fails with, once the rest of the turn is recorded. */
  readonly fault?: ToolmaskError;
}

/** Many API clients reject with a plain object, which `String` would turn into `[object Object]`. */
function describeThrow(thrown: unknown): string {
  if (isObject(thrown) && typeof thrown.message === 'string' && thrown.message) return thrown.message;
  try {
    return textOf(thrown);
  } catch {
    return 'The tool failed.';
  }
}

function failure({ id, name }: Call, code: 'tool-failed' | 'aborted', problem: string, cause?: unknown): SettledCall {
  return {
    outcome: { error: new ToolmaskError(code, problem, { tool: name, cause }) },
    message: errorResult(id, problem),
  };
}

export function cancelled(call: Call, started: boolean): SettledCall {
  return failure(call, 'aborted', started ? INTERRUPTED : NOT_RUN);
}

/** For a call that another copy of the history has started, and for those behind it, which are that copy's to run. */
export function startedElsewhere({ id, name }: Pick<Call, 'id' | 'name'>): SettledCall {
  const content = STARTED_ELSEWHERE;
  const error = new ToolmaskError('not-pending', `${content} It does not run again.`, { tool: name });
  return { outcome: { error }, message: { role: 'tool', tool_call_id: id, content }, fault: error };
}

/** A denial is not worded as an error, because a model that reads of an error makes the call again. */
export function denied({ id, name }: Call, reason?: string): SettledCall {
  const content = reason?.trim() ? `${DECLINED} ${reason}` : DECLINED;
  return {
    outcome: { error: new ToolmaskError('denied', content, { tool: name }) },
    message: { role: 'tool', tool_call_id: id, content },
  };
}

/** Runs a call's handler. It never rejects: the model is told of any fault. */
export async function execute(tool: Tool, call: Call, signal: AbortSignal): Promise<SettledCall> {
  let output: unknown;
  try {
    output = await tool.execute?.(call.input, { signal, callId: call.id });
  } catch (thrown) {
    return signal.aborted ? cancelled(call, true) : failure(call, 'tool-failed', describeThrow(thrown), thrown);
  }
  return withOutput(tool, call, output);
}

/** Settles a call that has an output. The model reads that as text, after the tool's `toModelOutput` if it has one. */
export async function withOutput(tool: Tool | undefined, call: Call, output: unknown): Promise<SettledCall> {
  let shown = output;
  try {
    if (tool?.toModelOutput) shown = await tool.toModelOutput(output);
  } catch (thrown) {
    // The call fails and the model does not get the whole output, since the function may be there to keep a part of it
    // from the model.
    return failure(
      call,
      'tool-failed',
      `The tool ran, but its \`toModelOutput\` threw: ${describeThrow(thrown)}`,
      thrown,
    );
  }
  let message: ToolMessage;
  try {
    message = { role: 'tool', tool_call_id: call.id, content: textOf(shown) };
  } catch (thrown) {
    const problem = `The tool ran, but its output cannot be written as JSON: ${messageOf(thrown)}`;
    return failure(call, 'tool-failed', problem, thrown);
  }
  if (!tool?.reply) return { outcome: { output }, message };
  try {
    const reply: unknown = await tool.reply(output, call.input);
    if (typeof reply !== 'string') throw new TypeError(`It must give a string, and gave ${typeof reply}.`);
    return { outcome: { output }, message: { ...message, reply } };
  } catch (thrown) {
    // The call itself has worked, and the history must not say otherwise.
    return { outcome: { output }, message, fault: callbackError('reply', thrown) };
  }
}
