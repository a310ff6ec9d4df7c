/** Helpers for a message's content, which is either a string or a list of parts. */
import { ToolmaskError } from '../../errors.js';
import { isContent } from '../../template/conversation.js';
import type { Content, ContentPart, Message } from '../../template/messages.js';
import { type ChatTemplate, usesField } from '../../template/template.js';

const toParts = (content: Content): ContentPart[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

/** Joins contents one after another. Between lists of parts, the template puts its own separator. */
export function joinContent(contents: readonly (Content | null | undefined)[], separator: string): Content {
  const present = contents.filter((content): content is Content => Boolean(content?.length));
  return present.every((content) => typeof content === 'string') ? present.join(separator) : present.flatMap(toParts);
}

export function textOf(content: Content | null | undefined): string {
  return toParts(content ?? '')
    .flatMap((part) => (part.type === 'text' ? [part.text] : []))
    .join('\n');
}

export function imagesOf(messages: readonly Message[]): string[] {
  const parts = messages.flatMap(({ content }) => toParts(content ?? ''));
  return parts.flatMap((part) => {
    if (part.type === 'text') return [];
    if (typeof part.image_url?.url === 'string') return [part.image_url.url];
    throw new ToolmaskError('unsupported-content', "Media must be given as { type: 'image_url', image_url: { url } }.");
  });
}

/** A result that was left as a value goes to the model as JSON. */
export function withTextResult(message: Message): Message {
  const content: unknown = message.content ?? '';
  return message.role !== 'tool' || isContent(content) ? message : { ...message, content: JSON.stringify(content) };
}

/** Joins a message's text parts into one string, since some templates print only the first part. */
export function withJoinedText(message: Message): Message {
  const { content } = message;
  const isSplit = Array.isArray(content) && content.length > 1 && content.every((part) => part.type === 'text');
  return isSplit ? { ...message, content: textOf(content) } : message;
}

/**
 * Puts a speaker's `name` before the text, where the template drops it. A lone assistant's name tells the model
 * nothing, and it would copy the label.
 */
export function withSpeakers(messages: readonly Message[], template: ChatTemplate): Message[] {
  const nameOf = (message: Message): unknown => (message as { name?: unknown }).name;
  const assistants = new Set(messages.flatMap((message) => (message.role === 'assistant' && nameOf(message)) || []));
  return messages.map((message) => {
    const { role, content } = message;
    const name = nameOf(message);
    const isNeeded = name && content && role !== 'tool' && (role !== 'assistant' || assistants.size > 1);
    if (!isNeeded || usesField(template, role, 'name', name)) return message;
    return { ...message, content: joinContent([`${name}:`, content], ' ') };
  });
}
