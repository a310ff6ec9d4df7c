import type { Message, ToolCall, ToolMessage } from './messages.js';

export interface Pairing {
  readonly call: ToolCall;
  result?: ToolMessage;
}

/** A message, with each of its calls and the result that answers it. */
interface PairedMessage {
  readonly message: Message;
  /** The message's place in the history. */
  readonly index: number;
  readonly pairings: readonly Pairing[];
}

/**
 * Gives each call its result, from among the results that come straight after its message. Ids need not be unique, so a
 * result goes to the first call with its id that has none yet. One that answers no such call stays in the list as a
 * message of its own, for the caller to refuse or to show.
 */
export function pairResults(messages: readonly Message[]): PairedMessage[] {
  const paired: PairedMessage[] = [];
  let latest: Pairing[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === 'tool') {
      const pairing = latest.find(({ call, result }) => !result && call.id === message.tool_call_id);
      if (pairing) pairing.result = message;
      else paired.push({ message, index, pairings: [] });
    } else {
      latest = ((message.role === 'assistant' && message.tool_calls) || []).map((call) => ({ call }));
      paired.push({ message, index, pairings: latest });
    }
  }
  return paired;
}
