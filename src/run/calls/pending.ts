import { inputOf } from '../../formats/write/history.js';
import type { Tool, Tools } from '../../plan/tools/tool.js';
import { stringify } from '../../template/conversation.js';
import type { Message, ToolCall } from '../../template/messages.js';
import type { PendingCall } from '../events.js';
import { unfinishedTurn } from '../history/history.js';

/** Whether a call to this tool can stop a run. One to a tool that is not on offer can only be answered or denied. */
export const mayPause = (tool: Tool | undefined): boolean => !tool?.execute || Boolean(tool.needsApproval);

/** A copy, since the app may change it. `structuredClone` would refuse a reactive store's proxy. */
export const storedInput = (call: ToolCall): Record<string, unknown> => JSON.parse(stringify(inputOf(call)));

/**
 * The call that waits for the app: the first of the last turn that has no result, unless its stage shows that a run had
 * it in hand. Where the tools are known without asking the app, a call that needs nobody is ruled out too.
 */
export function pendingCall(messages: readonly Message[], tools: Tools = {}): PendingCall | undefined {
  try {
    const call = unfinishedTurn(messages)?.pairings.find(({ result }) => !result)?.call;
    if (!call || call.stage || !mayPause(tools[call.function.name])) return undefined;
    return { id: call.id, name: call.function.name, input: storedInput(call) };
  } catch {
    // Nothing can be approved in a history that is broken. The next run says what is wrong with it.
    return undefined;
  }
}
