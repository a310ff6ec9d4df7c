import type {
  LanguageModelV4FilePart,
  LanguageModelV4Message,
  LanguageModelV4Prompt,
  LanguageModelV4ToolResultPart,
} from '@ai-sdk/provider';
import { ToolmaskError } from '../errors.js';
import { errorResult } from '../run/history.js';
import type { AssistantMessage, Content, ContentPart, Message, ToolCall } from '../template/messages.js';

type Part = { type: 'text'; text: string } | LanguageModelV4FilePart | { type: 'custom' };
type AssistantParts = Extract<LanguageModelV4Message, { role: 'assistant' }>['content'];

/** The AI SDK's prompt in OpenAI's shape. */
export function toMessages(prompt: LanguageModelV4Prompt): Message[] {
  return prompt.flatMap((message): Message[] => {
    if (message.role === 'system') return [{ role: 'system', content: message.content }];
    if (message.role === 'user') return [{ role: 'user', content: toContent(message.content) }];
    const results = message.content.flatMap((part) => (part.type === 'tool-result' ? toResult(part) : []));
    return message.role === 'assistant' ? [toAssistant(message.content), ...results] : results;
  });
}

function toAssistant(parts: AssistantParts): AssistantMessage {
  const joined = (type: 'text' | 'reasoning') => parts.map((part) => (part.type === type ? part.text : '')).join('');
  const calls = parts.flatMap((part): ToolCall[] =>
    part.type === 'tool-call'
      ? [
          {
            id: part.toolCallId,
            type: 'function',
            function: { name: part.toolName, arguments: JSON.stringify(part.input ?? {}) },
          },
        ]
      : [],
  );
  return {
    role: 'assistant',
    content: joined('text'),
    reasoning_content: joined('reasoning') || undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}

function toResult({ toolCallId: id, output }: LanguageModelV4ToolResultPart): Message {
  const result = (content: Content): Message => ({ role: 'tool', tool_call_id: id, content });
  switch (output.type) {
    case 'text':
      return result(output.value);
    case 'json':
      return result(JSON.stringify(output.value));
    case 'content':
      return result(toContent(output.value));
    case 'error-text':
      return errorResult(id, output.value);
    case 'error-json':
      return errorResult(id, JSON.stringify(output.value));
    case 'execution-denied':
      return errorResult(id, output.reason ?? 'The user denied the call.');
  }
}

function toContent(parts: readonly Part[]): ContentPart[] {
  return parts.flatMap((part): ContentPart[] => {
    if (part.type === 'custom') return [];
    return [part.type === 'text' ? { type: 'text', text: part.text } : fileContent(part)];
  });
}

function fileContent({ data: file, mediaType }: LanguageModelV4FilePart): ContentPart {
  if (file.type === 'text') return { type: 'text', text: file.text };
  if (file.type !== 'reference' && mediaType.startsWith('image')) {
    const url = file.type === 'url' ? file.url.href : `data:${mediaType};base64,${base64(file.data)}`;
    return { type: 'image_url', image_url: { url } };
  }
  throw new ToolmaskError(
    'unsupported-content',
    `A file of type ${mediaType} cannot be read. Send text or an image's data.`,
  );
}

function base64(data: Uint8Array | string): string {
  return typeof data === 'string' ? data : btoa(Array.from(data, (byte) => String.fromCharCode(byte)).join(''));
}
