import { ToolmaskError } from '../errors.js';
import { inputOf } from '../plan/history.js';
import { checkCall } from '../plan/planned-tool.js';
import type { Tools } from '../plan/tool.js';
import { stringify } from '../template/conversation.js';
import type { ToolCall } from '../template/messages.js';
import type { Call } from './events.js';
import type { Step } from './history.js';
import { refine } from './refine.js';
import type { CallTurn } from './run-calls.js';
import { unlessStopped } from './stopping.js';

/**
 * The calls that a paused turn has left. They come from the history, which the app may have stored and edited, so they
 * are validated again.
 */
export async function resumedCalls({ message, pairings }: Step, tools: Tools, signal: AbortSignal): Promise<CallTurn> {
  const waiting = pairings.filter(({ result }) => !result).map(({ call }) => call);
  const pause = pairings.findIndex(({ call }) => !tools[call.function.name]?.execute);
  // Only a call behind a pause is known not to have run already.
  if (pause < 0 || pairings.findIndex(({ result }) => !result) < pause) {
    const { id, function: called } = waiting[0];
    const problem = `The history's call "${id}" has no result. Append its result, or remove the message that holds it.`;
    throw new ToolmaskError('invalid-message', problem, { tool: called.name });
  }

  const calls: Call[] = [];
  for (const call of waiting) calls.push(await unlessStopped(signal, validated(call, tools)));
  return { opening: [message, ...pairings.flatMap(({ result }) => result ?? [])], calls, tools };
}

async function validated(call: ToolCall, tools: Tools): Promise<Call> {
  const { id } = call;
  const { name } = call.function;
  const tool = tools[name];
  if (!tool) {
    const problem = `The history's call "${id}" is to "${name}", which is not among the tools. Append its result.`;
    throw new ToolmaskError('unknown-tool', problem, { tool: name });
  }
  // A copy, since a handler may change its input. `structuredClone` would refuse a reactive store's proxy.
  const input = JSON.parse(stringify(inputOf(call)));
  const error = checkCall(name, tool, input);
  if (error) throw error;
  const refined = await refine(tool.input, input, name);
  if (refined.error) throw refined.error;
  return { id, name, input: refined.value };
}
