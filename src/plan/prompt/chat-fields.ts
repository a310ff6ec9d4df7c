/** Turns the fields that a chat keeps on its messages into what the model reads. Templates know none of them. */
import { joinContent } from '../../formats/write/content.js';
import type { Message } from '../../template/messages.js';
import { DECLINED, saysNotRun } from '../tools/call-results.js';

/** Puts what the page showed before the user's words, which a small model follows best when they come last. */
export function withPageContext(message: Message): Message {
  if (message.role !== 'user' || !message.context || typeof message.context !== 'string') return message;
  const { context, ...words } = message;
  return { ...words, content: joinContent([`Context: ${context}`, message.content], '\n\n') };
}

const LEFT_OUT: Message = { role: 'user', content: '...' };

/** After an exchange that is closed in this way, a small model is less ready to call than after none. */
const CALLED_OFF: readonly Message[] = [
  { role: 'user', content: 'Never mind.' },
  { role: 'assistant', content: 'No problem.' },
];

/**
 * Takes the requests that the user has stopped out of a conversation that has gone on. A small model carries out any
 * request that it can see, whatever a note says of it, and makes again any call that has no answer after it. An answer
 * that was begun stays, with the calls that it reports. In a chat with no tools, so does the request that it answers.
 */
export function withoutStoppedRequests(messages: readonly Message[], hasTools: boolean): Message[] {
  const starts = messages.flatMap(({ role }, index) => (role === 'user' ? index : []));
  const exchanges = starts.map((start, index) => messages.slice(start, starts[index + 1]));
  const shown = exchanges.flatMap((exchange, index): Message[] => {
    const [request, ...rest] = exchange;
    const others = rest.filter(({ role }) => role !== 'assistant' && role !== 'tool');
    const last = rest.findLast((message) => !others.includes(message));
    if (index === exchanges.length - 1) return exchange;
    if (last?.role === 'assistant' && last.stopped) return hasTools ? [LEFT_OUT, ...rest] : exchange;
    return request.role === 'user' && request.withdrawn ? [...CALLED_OFF, ...others] : exchange;
  });
  return [...messages.slice(0, starts[0]), ...shown];
}

const saysUnrun = (message: Message): boolean =>
  saysNotRun(message) || (message.role === 'tool' && message.content === DECLINED);

/**
 * Closes each exchange that ended on a call that was declined or cancelled. Without that, a small model takes the next
 * "ok" as its turn to report on the call, and reports success.
 */
export function withUnrunCallsAnswered(messages: readonly Message[]): Message[] {
  let hasActed = false;
  return messages.flatMap((message, index): Message[] => {
    if (message.role === 'user') hasActed = false;
    else if (message.role === 'tool') hasActed ||= !saysUnrun(message);
    if (!saysUnrun(message) || messages[index + 1]?.role !== 'user') return [message];
    return [
      message,
      { role: 'assistant', content: hasActed ? 'I did not do that one.' : 'I did not do it. Nothing has changed.' },
    ];
  });
}
