import type { Tool, Tools } from '../../plan/tools/tool.js';
import { inputOf } from '../../template/call-input.js';
import { stringify } from '../../template/conversation.js';
import type { Message, ToolCall } from '../../template/messages.js';
import type { Certainty, PendingCall } from '../events.js';
import { stepsOf, unfinishedTurn } from '../history/history.js';

/** Whether a call to this tool may have to wait for the app. A call to an unknown tool must, as it cannot run. */
export const mayPause = (tool: Tool | undefined): boolean => !tool?.execute || Boolean(tool.needsApproval);

/** A copy of a call's input, which the app may then change. `structuredClone` would refuse a reactive store's proxy. */
export const storedInput = (call: ToolCall): Record<string, unknown> => JSON.parse(stringify(inputOf(call)));

/** The result of a call whose fields the user is asked for. */
export const ASKED = 'This call did not run, since something is missing or unclear. The user is asked.';

/** The calls that the history's last message is a question about. It is about the first, and the others come next. */
export function askedCalls(messages: readonly Message[]): ToolCall[] {
  const last = messages.at(-1);
  if (last?.role !== 'assistant' || !last.asks) return [];
  const pairings = stepsOf(messages).at(-2)?.pairings ?? [];
  return pairings.flatMap(({ call, result }) => (result?.content === ASKED && call.fields?.open.length ? call : []));
}

/**
 * The call that a question is about, or else the last turn's first call that has no result, which waits for the app. A call that has a stage does
 * not wait, since a run was working on it. Nor does a call to a tool that never pauses, but that can be ruled out only
 * if the chat's tools are fixed, and not given by a function.
 */
export function pendingCall(
  messages: readonly Message[],
  tools: Tools = {},
  certainties?: ReadonlyMap<string, Certainty>,
): PendingCall | undefined {
  try {
    const next = unfinishedTurn(messages)?.pairings.find(({ result }) => !result)?.call;
    const waits = next && !next.stage && mayPause(tools[next.function.name]);
    const call = waits ? next : askedCalls(messages)[0];
    if (!call) return undefined;
    const { shown, open } = JSON.parse(stringify(call.fields ?? { open: [] }));
    const { values: _, ...question } = open[0] ?? {};
    const certainty = certainties?.get(call.id);
    return {
      id: call.id,
      name: call.function.name,
      input: shown ?? storedInput(call),
      ...(!waits && { question }),
      ...(certainty?.alternatives && certainty),
    };
  } catch {
    // Nothing can be approved in a history that is broken. The next run says what is wrong with it.
    return undefined;
  }
}
