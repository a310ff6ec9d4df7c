import type {
  LanguageModelV4FilePart,
  LanguageModelV4Message,
  LanguageModelV4Prompt,
  LanguageModelV4ToolResultPart,
} from '@ai-sdk/provider';
import { ToolmaskError } from '../../errors.js';
import { errorResult } from '../../plan/tools/call-results.js';
import type { AssistantMessage, Content, ContentPart, Message, ToolCall } from '../../template/messages.js';
import { fileText, underName } from '../shared/file-text.js';
import { GIVEN_UP } from './stream-parts.js';

type SdkContentPart = { type: 'text'; text: string } | LanguageModelV4FilePart | { type: 'custom' };
type AssistantParts = Extract<LanguageModelV4Message, { role: 'assistant' }>['content'];

/** The AI SDK's prompt in OpenAI's shape. */
export function toMessages(prompt: LanguageModelV4Prompt): Message[] {
  return prompt.flatMap((message): Message[] => {
    if (message.role === 'system') return [{ role: 'system', content: message.content }];
    if (message.role === 'user') return [{ role: 'user', content: toContent(message.content) }];
    const results = message.content.flatMap((part) => (part.type === 'tool-result' ? [part] : []));
    if (message.role === 'tool') return results.map(toResult);
    // A call that was given up was only ever shown to the user, and is no part of the conversation.
    const givenUp = results.filter(({ output }) => 'value' in output && output.value === GIVEN_UP);
    const isKept = (part: AssistantParts[number]) =>
      !('toolCallId' in part) || !givenUp.some(({ toolCallId }) => toolCallId === part.toolCallId);
    return [toAssistant(message.content.filter(isKept)), ...results.filter(isKept).map(toResult)];
  });
}

/** Names the parts that only another provider's model could have made or read. */
export function partsLeftOut(prompt: LanguageModelV4Prompt): string[] {
  const parts = prompt.flatMap((message): AssistantParts[number][] =>
    message.role === 'assistant' || message.role === 'tool'
      ? message.content.filter((part) => part.type !== 'tool-approval-response')
      : [],
  );
  const names = parts.flatMap((part) => {
    if (part.type === 'custom' || part.type === 'reasoning-file') return `${part.type} parts`;
    if (part.type === 'file' && textOfFile(part) === undefined) return `an assistant's ${part.mediaType} files`;
    const outputs = part.type === 'tool-result' && part.output.type === 'content' ? part.output.value : [];
    return outputs.some(({ type }) => type === 'custom') ? 'custom parts' : [];
  });
  return [...new Set(names)];
}

function toAssistant(parts: AssistantParts): AssistantMessage {
  const joined = (type: 'text' | 'reasoning') => parts.map((part) => (part.type === type ? part.text : '')).join('');
  const files = parts.map((part) => (part.type === 'file' ? textOfFile(part) : undefined));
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
    content: [joined('text'), ...files].filter(Boolean).join('\n'),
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
      return errorResult(
        id,
        output.reason ? `The user denied the call: ${output.reason}` : 'The user denied the call.',
      );
  }
}

function toContent(parts: readonly SdkContentPart[]): ContentPart[] {
  return parts.flatMap((part): ContentPart[] => {
    if (part.type === 'custom') return [];
    return [part.type === 'text' ? { type: 'text', text: part.text } : fileContent(part)];
  });
}

function fileContent(part: LanguageModelV4FilePart): ContentPart {
  const { data: file, mediaType } = part;
  if ((file.type === 'data' || file.type === 'url') && mediaType.startsWith('image')) {
    const url = file.type === 'url' ? file.url.href : `data:${mediaType};base64,${base64(file.data)}`;
    return { type: 'image_url', image_url: { url } };
  }
  const text = textOfFile(part);
  if (text !== undefined) return { type: 'text', text };
  const advice = "Send an image's data, or text that is UTF-8 or names its charset in the media type.";
  throw new ToolmaskError('unsupported-content', `A file of type ${mediaType} cannot be read. ${advice}`);
}

function textOfFile({ data: file, mediaType, filename }: LanguageModelV4FilePart): string | undefined {
  if (file.type === 'reference') return undefined;
  const text = file.type === 'text' ? file.text : fileText(file.type === 'url' ? file.url.href : file.data, mediaType);
  return text === undefined ? undefined : underName(text, filename);
}

function base64(data: Uint8Array | string): string {
  return typeof data === 'string' ? data : btoa(Array.from(data, (byte) => String.fromCharCode(byte)).join(''));
}
