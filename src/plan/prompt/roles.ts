/** Rearranges messages for templates that are strict about which roles they take, and in what order. */
import { joinContent } from '../../formats/write/content.js';
import type { Content, Message } from '../../template/messages.js';

/** Stands in for a turn that a template insists on. Some refuse an empty one. */
const SILENCE = '...';

const isSystem = (message: Message): boolean => message.role === 'system' || message.role === 'developer';

/** Templates that count turns pass over calls and results. */
const takesTurn = (message: Message): boolean => message.role !== 'tool' && !('tool_calls' in message);

/** Makes one system message of those at the start, with `extra` after their text. */
export function withSystemText(messages: readonly Message[], extra: string | undefined, separator: string): Message[] {
  const firstOther = messages.findIndex((message) => !isSystem(message));
  const leading = messages.slice(0, firstOther < 0 ? undefined : firstOther);
  if (leading.length <= 1 && !extra) return [...messages];
  const own = joinContent(
    leading.map((message) => message.content),
    '\n\n',
  );
  return [{ role: 'system', content: joinContent([own, extra], separator) }, ...messages.slice(leading.length)];
}

/** Makes a user turn of each system message but the first. */
export function withOneSystem(messages: readonly Message[]): Message[] {
  return messages.map((message, index) =>
    index > 0 && isSystem(message) ? { role: 'user', content: message.content as Content } : message,
  );
}

/** Merges neighbours of one role and fills in missing turns, so that a user starts and each user turn is answered. */
export function alternate(messages: readonly Message[]): Message[] {
  const turns: Message[] = [];
  for (const message of withOneSystem(messages)) {
    const last = turns.at(-1);
    if (last?.role === message.role && takesTurn(last)) {
      turns[turns.length - 1] = { ...last, ...message, content: joinContent([last.content, message.content], '\n\n') };
      continue;
    }
    const usersTurn = turns.findLast(takesTurn)?.role !== 'user';
    if (message.role === 'assistant' && usersTurn && (takesTurn(message) || !last || isSystem(last))) {
      turns.push({ role: 'user', content: SILENCE });
    }
    if (message.role === 'user' && !usersTurn) turns.push({ role: 'assistant', content: SILENCE });
    const empty = message.role === 'assistant' && !message.tool_calls && !message.content?.length;
    turns.push(empty ? { ...message, content: SILENCE } : message);
  }
  return turns;
}

/** Moves the system text to a user turn. Mistral's templates put it in the last until a result comes, and then drop it. */
export function withSystemInUserTurn(messages: readonly Message[], which: 'first' | 'last'): Message[] {
  const [system, ...rest] = messages;
  if (!isSystem(system)) return [...messages];
  const at = rest[which === 'first' ? 'findIndex' : 'findLastIndex'](({ role }) => role === 'user');
  if (at < 0) return [{ role: 'user', content: system.content as Content }, ...rest];
  return rest.with(at, { role: 'user', content: joinContent([system.content, rest[at].content], '\n\n') });
}

/** A conversation as a transcript, for a template that prints only one message. */
export function asOneTurn(messages: readonly Message[]): Message {
  const lines = messages.map(({ role, content }) => joinContent([`${role}:`, content], ' '));
  return { role: 'user', content: joinContent(lines, '\n\n') };
}
