/** Brings messages from OpenAI's shapes into those that one template takes, by the same rules as llama-server. */
import { messageOf, ToolmaskError } from '../errors.js';
import type { Capabilities, ContentKinds } from './capabilities.js';
import { trusted } from './literal-text.js';
import type { Message, ToolCall, ToolDefinition } from './messages.js';

/** Where an image goes in a prompt. */
export const MEDIA_MARKER = '<__media__>';

export interface TemplatePart {
  type: string;
  text?: string;
  [field: string]: unknown;
}

/** A message as llama-server hands it to a template. */
export interface TemplateMessage {
  role: string;
  content?: string | TemplatePart[];
  reasoning_content?: string;
  tool_calls?: ToolCall[];
  /** A tool's result that is JSON already, which `tojson` must not encode again. Templates do not see this field. */
  contentIsJson?: boolean;
  [field: string]: unknown;
}

/** All that a template is given. */
export interface Conversation {
  readonly messages: readonly TemplateMessage[];
  readonly tools: readonly unknown[];
  readonly variables: Readonly<Record<string, unknown>>;
}

interface TemplateRules extends Capabilities {
  readonly developerRole?: boolean;
  readonly contentKinds?: ContentKinds;
  /** Whether the prompt is for a model, and so may differ from llama-server's where that one garbles something. */
  readonly forModel: boolean;
}

const MEDIA_TYPES = ['image_url', 'image', 'input_audio'];
const isMedia = (part: TemplatePart) => MEDIA_TYPES.includes(part.type);

export const invalid = (index: number, problem: string, cause?: unknown) =>
  new ToolmaskError('invalid-message', `Message ${index} ${problem}.`, { cause });

export function stringify(data: unknown): string {
  try {
    return JSON.stringify(data);
  } catch (cause) {
    const message = `Messages, tools and variables must be plain JSON (${messageOf(cause)}).`;
    throw new ToolmaskError('invalid-message', message, { cause });
  }
}

/** Text parts are joined with a newline, but no newline goes on either side of an image. */
export function flatten(content: TemplateMessage['content'] = ''): string {
  if (typeof content === 'string') return content;
  return content.reduce((text, part, i) => {
    if (isMedia(part)) return text + trusted(MEDIA_MARKER);
    return text + (text && !isMedia(content[i - 1]) ? '\n' : '') + (part.text ?? '');
  }, '');
}

/** Whether text is just what `JSON.stringify` makes of an object or a list, as a handler's output is in the history. */
function isStringified(content: unknown): boolean {
  try {
    return typeof content === 'string' && /^[[{]/.test(content) && JSON.stringify(JSON.parse(content)) === content;
  } catch {
    return false;
  }
}

/** Whether a tool's result is text or content parts. Any other list is a value, like an object. */
export function isContent(result: unknown): boolean {
  const isPart = (item: TemplatePart | null) => item && (item.type === 'text' || isMedia(item));
  return typeof result === 'string' || (Array.isArray(result) && result.some(isPart));
}

function readResult(content: unknown, index: number, rules: TemplateRules): Partial<TemplateMessage> {
  if (!isContent(content)) return { content: stringify(content), contentIsJson: true };
  const text = flatten(readContent(content, index));
  return { content: text, contentIsJson: rules.forModel && isStringified(text) };
}

function readContent(content: unknown, index: number): string | TemplatePart[] {
  if (typeof content === 'string') return content;
  if (!Array.isArray(content)) {
    throw invalid(index, 'needs a string or a list of parts as its content. Write other values with JSON.stringify');
  }
  for (const part of content as (TemplatePart | null)[]) {
    if (part && (isMedia(part) || (part.type === 'text' && typeof part.text === 'string'))) continue;
    throw new ToolmaskError(
      'unsupported-content',
      `Message ${index} has a part that is neither { type: 'text', text } nor { type: 'image_url', image_url }.`,
    );
  }
  return content.length === 0 || content.some(isMedia) ? flatten(content) : content;
}

function readCall(call: ToolCall, index: number, asObject: boolean): ToolCall {
  if (typeof call?.function?.name !== 'string') throw invalid(index, 'has a tool call with no `function.name`');
  const { name, arguments: given } = call.function;
  // Streaming APIs leave the arguments empty when there are none.
  let input = (typeof given === 'string' ? given.trim() && given : given) || '{}';
  try {
    if (asObject && typeof input === 'string') input = JSON.parse(input);
    else if (!asObject && typeof input !== 'string') input = JSON.stringify(input);
  } catch (cause) {
    throw invalid(index, `calls ${name} with arguments that are not JSON (${messageOf(cause)})`, cause);
  }
  return { type: 'function', function: { name, arguments: input }, id: call.id };
}

/** Fields are in llama-server's order, and empty ones are left out. It drops unknown fields; here they pass. */
function readMessage(message: Message, index: number, rules: TemplateRules): TemplateMessage {
  if (typeof message?.role !== 'string') throw invalid(index, 'needs a `role`');
  const { role, content, refusal, reasoning_content, name, tool_call_id, tool_calls, ...others } =
    message as TemplateMessage;
  if (tool_calls && !Array.isArray(tool_calls)) throw invalid(index, 'needs a list as its `tool_calls`');
  const calls = tool_calls?.map((call) => readCall(call, index, rules.objectArguments));
  // OpenRouter and Ollama have their own names for it.
  const reasoning = [reasoning_content, others.reasoning, others.thinking].find(
    (text) => text && typeof text === 'string',
  );
  const optional = { reasoning_content: reasoning, name, tool_call_id, tool_calls: calls?.length ? calls : undefined };
  const body = refusal
    ? [flatten(readContent(content ?? '', index)), refusal].filter(Boolean).join('\n')
    : (content ?? '');
  return {
    role: role === 'developer' && !rules.developerRole ? 'system' : role,
    ...(role === 'tool' ? readResult(body, index, rules) : { content: readContent(body, index) }),
    ...Object.fromEntries(Object.entries(optional).filter(([, value]) => value)),
    ...others,
  };
}

/** A definition that is not in OpenAI's wrapper, as LFM2 wants them, passes as it is. */
function readTool(tool: ToolDefinition): unknown {
  if (!tool?.function) return tool;
  const { name, description, parameters } = tool.function;
  return { type: 'function', function: { name, description: description ?? '', parameters: parameters ?? {} } };
}

function withoutSystemRole(messages: TemplateMessage[]): TemplateMessage[] {
  const [first, second, ...rest] = messages;
  if (first?.role !== 'system') return messages;
  if (!second) return [];
  const [system, { content }] = [flatten(first.content), second];
  // The first part is kept, and not rebuilt, for the sake of its other fields.
  const merged = Array.isArray(content)
    ? content.with(0, { ...content[0], text: `${system}\n${content[0].text}` })
    : `${system}\n${content}`;
  return withoutSystemRole([{ ...second, content: merged }, ...rest]);
}

function shapeContent(message: TemplateMessage, rules: TemplateRules): TemplateMessage {
  const { stringContent, typedContent, contentKinds, forModel } = rules;
  const { role, content } = message;
  if (contentKinds?.[role] === 'parts' && stringContent) {
    return { ...message, content: [{ type: 'text', text: flatten(content) }] };
  }
  if (contentKinds?.[role] === 'string' && forModel) return { ...message, content: flatten(content) };
  // Many templates that take parts from a user would print a system message's parts as a Python list.
  if (stringContent && (!typedContent || role === 'system')) return { ...message, content: flatten(content) };
  if (stringContent || !typedContent) return message;
  return typeof content === 'string' ? { ...message, content: [{ type: 'text', text: content }] } : message;
}

/** Refuses messages that no template could take. */
export function checkShapes(messages: readonly Message[]): void {
  for (const [index, message] of messages.entries()) readMessage(message, index, { forModel: false } as TemplateRules);
}

/** Gives the conversation as the template takes it. The input is not changed. */
export function normalise(
  input: { messages: readonly Message[]; tools?: readonly ToolDefinition[]; variables?: Conversation['variables'] },
  rules: TemplateRules,
): Conversation {
  const tools = input?.tools ?? [];
  if (!Array.isArray(input?.messages) || !Array.isArray(tools)) {
    throw new ToolmaskError('invalid-option', "`messages` and `tools` must be lists, in OpenAI's shapes.");
  }
  const messages = input.messages.map((message, index) => readMessage(message, index, rules));
  return {
    messages: (rules.systemRole ? messages : withoutSystemRole(messages)).map((turn) => shapeContent(turn, rules)),
    tools: tools.map(readTool),
    variables: input.variables ?? {},
  };
}

/** The shortest conversation in which a message has its usual place. */
export function conversationRound<Turn extends { role: string }>(message: Turn, question: Turn): Turn[] {
  if (message.role === 'user') return [message];
  return message.role === 'system' ? [message, question] : [question, message];
}
