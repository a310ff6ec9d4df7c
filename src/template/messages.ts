/** Chat messages and tool definitions, in OpenAI's shapes. */

import type { FilledFields } from './filled-fields.js';

export interface TextPart {
  type: 'text';
  text: string;
}

export interface ImagePart {
  type: 'image_url';
  image_url: { url: string };
}

export type ContentPart = TextPart | ImagePart;
export type Content = string | ContentPart[];

export interface ToolCall {
  id: string;
  type: 'function';
  /** `arguments` is JSON text. An object is taken too. */
  function: { name: string; arguments: string | Record<string, unknown> };
  /** A chat's own record of what the tool's `fields` came to. Keep it when you save the message. */
  fields?: FilledFields;
  /** The user's words that this call is for, where they are one request of several, or not the latest message. */
  answersTo?: string;
}

export interface SystemMessage {
  role: 'system' | 'developer';
  content: Content;
}

export interface UserMessage {
  role: 'user';
  /** The user's own words. */
  content: Content;
  /** What the chat's `context` option gave when the message was sent. The model reads it with the message. */
  context?: string;
  /** The request was stopped before it had an answer. Once another message follows, the model no longer sees it. */
  withdrawn?: boolean;
}

export interface AssistantMessage {
  role: 'assistant';
  content?: Content | null;
  reasoning_content?: string;
  refusal?: string | null;
  tool_calls?: ToolCall[];
  /** `chat.stop()` cut this reply short. */
  stopped?: boolean;
  /** A chat's own record of what this turn's prompt left out in order to fit. Keep it when you save the message. */
  fitted?: object;
  /** The message is a question about the fields of the call with this id. */
  asks?: string;
}

export interface ToolMessage {
  role: 'tool';
  tool_call_id: string;
  name?: string;
  content: Content;
  /** What the tool's `reply` gave. It is for the user, and becomes the answer if every call of the turn has one. */
  reply?: string;
}

export type Message = SystemMessage | UserMessage | AssistantMessage | ToolMessage;

export interface ToolDefinition {
  type: 'function';
  function: { name: string; description?: string; parameters?: Record<string, unknown> };
}

/** A stretch of a prompt. A literal one is users' text, never to be tokenised as a marker. */
export interface PromptPart {
  readonly text: string;
  readonly literal: boolean;
}

export const joinParts = (parts: readonly PromptPart[]): string => parts.map((part) => part.text).join('');
