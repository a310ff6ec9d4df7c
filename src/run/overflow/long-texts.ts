/**
 * The texts of a message that a prompt may shorten. They are a tool's result, and all that the model wrote in a turn
 * of calls: its arguments, and the reasoning and the words before them. Those calls have finished by the time of the
 * next prompt, so the model needs them no more than it does their results.
 */
import { stringify } from '../../template/conversation.js';
import type { AssistantMessage, Message } from '../../template/messages.js';
import { isResult, resultText, withText } from './result-text.js';
import { fairShare, shortenText } from './shorten-text.js';

const isTurnOfCalls = (
  message: Message,
): message is AssistantMessage & Required<Pick<AssistantMessage, 'tool_calls'>> =>
  message.role === 'assistant' && Boolean(message.tool_calls?.length);

export const canShorten = (message: Message): boolean => isResult(message) || isTurnOfCalls(message);

/** The message with each such text changed. For a turn of calls, the arguments come first, in the calls' order. */
function withEachText(message: Message, change: (text: string, isArguments: boolean) => string): Message {
  if (isResult(message)) return withText(message, change(resultText(message), false));
  if (!isTurnOfCalls(message)) return message;
  const turn = { ...message };
  turn.tool_calls = message.tool_calls.map((call) => {
    const given = call.function.arguments ?? '';
    const text = change(typeof given === 'string' ? given : stringify(given), true);
    return { ...call, function: { ...call.function, arguments: text } };
  });
  for (const field of ['reasoning_content', 'content'] as const) {
    const text = message[field];
    if (text && typeof text === 'string') turn[field] = change(text, false);
  }
  return turn;
}

export function textsOf(message: Message): string[] {
  const texts: string[] = [];
  withEachText(message, (text) => texts[texts.push(text) - 1]);
  return texts;
}

export const longText = (message: Message): string => textsOf(message).join('');

export const emptied = (message: Message): Message =>
  withEachText(message, (_, isArguments) => (isArguments ? '{}' : ''));

/** What a prompt has in the place of a message, and the length from which it was made. */
export interface ShortMessage {
  readonly shown: Message;
  readonly length: number;
}

/** The message with its texts in about `length` characters. */
export function shortMessage(message: Message, length: number): ShortMessage {
  const sizes = textsOf(message).map((text) => text.length);
  const share = fairShare(sizes, length);
  return { shown: withEachText(message, (text) => shortenText(text, share)), length };
}
