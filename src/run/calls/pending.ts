import { inputOf } from '../../formats/write/history.js';
import type { Tool, Tools } from '../../plan/tools/tool.js';
import { stringify } from '../../template/conversation.js';
import type { Message, ToolCall } from '../../template/messages.js';
import type { Certainty, PendingCall } from '../events.js';
import { unfinishedTurn } from '../history/history.js';

/** Whether a call to this tool may have to wait for the app. A call to an unknown tool must, as it cannot run. */
export const mayPause = (tool: Tool | undefined): boolean => !tool?.execute || Boolean(tool.needsApproval);

/** A copy of a call's input, which the app may then change. `structuredClone` would refuse a reactive store's proxy. */
export const storedInput = (call: ToolCall): Record<string, unknown> => JSON.parse(stringify(inputOf(call)));

/**
 * The call that waits for the app, which is the last turn's first call that has no result. A call that has a stage does
 * not wait, since a run was working on it. Nor does a call to a tool that never pauses, but that can be ruled out only
 * if the chat's tools are fixed, and not given by a function.
 */
export function pendingCall(
  messages: readonly Message[],
  tools: Tools = {},
  certainties?: ReadonlyMap<string, Certainty>,
): PendingCall | undefined {
  try {
    const call = unfinishedTurn(messages)?.pairings.find(({ result }) => !result)?.call;
    if (!call || call.stage || !mayPause(tools[call.function.name])) return undefined;
    const certainty = certainties?.get(call.id);
    return {
      id: call.id,
      name: call.function.name,
      input: storedInput(call),
      ...(certainty?.alternatives && certainty),
    };
  } catch {
    // Nothing can be approved in a history that is broken. The next run says what is wrong with it.
    return undefined;
  }
}
