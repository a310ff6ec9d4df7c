/**
 * Notices when a template leaves something out of a prompt. Probes settle the usual cases once, but a template may drop
 * a message for its place, its neighbours or its shape, so every prompt is checked as well.
 */

import { imagesOf } from '../../formats/write/content.js';
import { isObject } from '../../schema/json.js';
import { inputOf } from '../../template/call-input.js';
import { MEDIA_MARKER } from '../../template/conversation.js';
import { joinParts, type Message, type PromptPart, type ToolCall } from '../../template/messages.js';
import { type ChatTemplate, type RenderInput, renderProbe } from '../../template/template.js';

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

  // A text may also stand elsewhere in the prompt, and a template may rewrite it, say to take a switch out of it.
  // So what is looked for is a label that takes the text's place.
  const labels: string[] = [];
  const label = (): string => labels[labels.push(`text${labels.length}here`) - 1];
  const messages = input.messages.map((message) => withLabels(message, label));
  return holdsAll(renderProbe(template, { ...input, messages }), labels);
}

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

function withLabels(message: Message, label: () => string): Message {
  function labelStrings(value: unknown): unknown {
    if (typeof value === 'string') return value.trim() && label();
    if (Array.isArray(value)) return value.map(labelStrings);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, labelStrings(member)]));
  }
  const { content, tool_calls } = message as Message & { tool_calls?: ToolCall[] };
  return {
    ...message,
    content: Array.isArray(content)
      ? content.map((part) => (part.type === 'text' ? { ...part, text: labelStrings(part.text) } : part))
      : labelStrings(content),
    tool_calls: tool_calls?.map((call) => ({
      ...call,
      function: { ...call.function, arguments: labelStrings(inputOf(call)) },
    })),
  } as Message;
}
