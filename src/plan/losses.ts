/**
 * Notices when a template leaves something out of a prompt. Probes settle the usual cases once, but a template may drop
 * a message for its place, its neighbours or its shape, so every prompt is checked as well.
 */
import { isObject } from '../schema/json.js';
import { MEDIA_MARKER } from '../template/conversation.js';
import { unseal } from '../template/literal.js';
import { joinParts, type Message, type PromptPart, type ToolCall } from '../template/messages.js';
import { type ChatTemplate, type RenderInput, renderProbe } from '../template/template.js';
import { imagesOf } from './content.js';
import { inputOf } from './history.js';

/** Text without what templates change as they print it: whitespace, quotes and JSON's escapes. */
export function unescaped(text: string): string {
  return text
    .toWellFormed()
    .replace(/\\+(?:u([\da-f]{4})|[bfnrt])?/g, (_, code?: string) => (code ? String.fromCharCode(+`0x${code}`) : ''))
    .replace(/[\s'"\p{Cc}]+/gu, '');
}

/** Whether a prompt holds every message's text and images, and every string that a past call was given. */
export function holdsMessages(template: ChatTemplate, input: RenderInput, parts: readonly PromptPart[]): boolean {
  const markers = joinParts(parts.filter(({ literal }) => !literal)).split(MEDIA_MARKER).length - 1;
  if (markers < imagesOf(input.messages).length) return false;

  const texts: string[] = [];
  const labelled = input.messages.map((message) => mapTexts(message, (text) => labelFor(texts.push(text) - 1)));
  if (holdsAll(joinParts(parts), texts.map(unseal))) return true;
  // A template may rewrite a text, say to take a switch out of it. Labels in the texts' places tell that from a loss.
  const labels = texts.map((_, index) => labelFor(index));
  return holdsAll(renderProbe(template, { ...input, messages: labelled }), labels);
}

const labelFor = (index: number): string => `text${index}here`;

export function holdsAll(prompt: string, texts: readonly string[]): boolean {
  const whole = unescaped(prompt);
  let last = 0;
  // Texts are nearly always in order, so looking on from the last one keeps the work linear.
  return texts.map(unescaped).every((text) => {
    const found = whole.indexOf(text, last);
    last = found < 0 ? whole.indexOf(text) : found;
    return last >= 0;
  });
}

function mapTexts(message: Message, change: (text: string) => string): Message {
  function mapStrings(value: unknown): unknown {
    if (typeof value === 'string') return value.trim() && change(value);
    if (Array.isArray(value)) return value.map(mapStrings);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, mapStrings(member)]));
  }
  const { content, tool_calls } = message as Message & { tool_calls?: ToolCall[] };
  return {
    ...message,
    content: Array.isArray(content)
      ? content.map((part) => (part.type === 'text' ? { ...part, text: mapStrings(part.text) } : part))
      : mapStrings(content),
    tool_calls: tool_calls?.map((call) => ({
      ...call,
      function: { ...call.function, arguments: mapStrings(inputOf(call)) },
    })),
  } as Message;
}
