import { ToolmaskError } from '../errors.js';
import { isContent } from '../template/conversation.js';
import type { Content, ContentPart, Message } from '../template/messages.js';

const toParts = (content: Content): ContentPart[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

/** Contents one after another. Between lists of parts, the template puts its own separator. */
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
