/** Turns the fields that a chat keeps on its messages into what the model reads. Templates know none of them. */
import { joinContent } from '../../formats/write/content.js';
import type { Message } from '../../template/messages.js';

/** Puts what the page showed before the user's words, which a small model follows best when they come last. */
export function withPageContext(message: Message): Message {
  if (message.role !== 'user' || !message.context || typeof message.context !== 'string') return message;
  const { context, ...words } = message;
  return { ...words, content: joinContent([`Context: ${context}`, message.content], '\n\n') };
}

const LEFT_OUT: Message = { role: 'user', content: '...' };
/** A model that sees results with no answer after them makes their calls again. */
const CLOSING: Message = { role: 'assistant', content: 'You cancelled this request, so I have stopped.' };

/**
 * Takes the requests that the user has stopped out of a conversation that has gone on. A small model carries out any
 * request that it can see, whatever a note says of it. What was written and what was done in answer stay, and in a
 * chat with no tools, where nothing can be carried out, so does the request that they answer.
 */
export function withoutStoppedRequests(messages: readonly Message[], hasTools: boolean): Message[] {
  const starts = messages.flatMap(({ role }, index) => (role === 'user' ? index : []));
  const exchanges = starts.map((start, index) => messages.slice(start, starts[index + 1]));
  const shown = exchanges.flatMap((exchange, index): Message[] => {
    const [request, ...rest] = exchange;
    const last = rest.findLast(({ role }) => role === 'assistant' || role === 'tool');
    const isStopped = (request.role === 'user' && request.withdrawn) || (last?.role === 'assistant' && last.stopped);
    if (!isStopped || index === exchanges.length - 1) return exchange;
    if (!last) return rest;
    if (!hasTools) return exchange;
    return [LEFT_OUT, ...rest, ...(last.role === 'tool' ? [CLOSING] : [])];
  });
  return [...messages.slice(0, starts[0]), ...shown];
}
