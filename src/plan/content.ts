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
  return parts.flatMap((part) => (part.type === 'image_url' ? [part.image_url.url] : []));
}
