import { ToolmaskError } from '../errors.js';
import type { SendOptions } from '../run/options.js';
import type { JsonSchema } from '../schema/input.js';
import { isObject } from '../schema/json.js';
import type { Message, ToolDefinition } from '../template/messages.js';
import { type CompletionRequest, thinkingFor } from './completion.js';

export interface ChatRequest extends CompletionRequest {
  readonly stream: boolean;
  readonly includeUsage: boolean;
}

/** The fields that are read. Any may be null. */
interface Body {
  messages: Message[];
  tools?: ToolDefinition[];
  tool_choice?: 'auto' | 'none' | 'required' | { type: string; function?: { name: string } };
  parallel_tool_calls?: boolean;
  response_format?: { type: string; json_schema?: { schema?: JsonSchema } };
  max_completion_tokens?: number;
  max_tokens?: number;
  temperature?: number;
  seed?: number;
  reasoning_effort?: string;
  stream?: boolean;
  stream_options?: { include_usage?: boolean };
}

/** Fields that would change the shape or the end of an answer, so that ignoring them would give a wrong one. */
const REFUSED_FIELDS = ['stop', 'logprobs', 'functions', 'function_call', 'audio', 'web_search_options'];

const unsupported = (what: string) => new ToolmaskError('invalid-option', `toolmask does not support ${what}.`);

function parse(json: string): Body {
  let body: unknown;
  try {
    body = JSON.parse(json);
  } catch (cause) {
    throw new ToolmaskError('invalid-option', 'The body of the request is not JSON.', { cause });
  }
  if (!isObject(body)) throw new ToolmaskError('invalid-option', 'The body of the request must be a JSON object.');
  const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  const refused = REFUSED_FIELDS.find((field) => isSet(body[field]));
  if (refused) throw unsupported(`\`${refused}\`. Leave it out`);
  if ((body.n ?? 1) !== 1) throw unsupported('`n` other than 1. Send one request for each answer');
  return body as unknown as Body;
}

function toolsOf({ tools }: Body): ChatRequest['tools'] {
  const list = tools ?? [];
  if (!Array.isArray(list) || list.some((tool) => typeof tool?.function?.name !== 'string')) {
    throw unsupported("`tools` other than a list of { type: 'function', function: { name, … } }");
  }
  return list.map(({ function: { name, description, parameters } }) => ({
    name,
    description: description ?? undefined,
    input: parameters ?? undefined,
  }));
}

function toolChoiceOf({ tool_choice: choice }: Body): SendOptions['toolChoice'] {
  if (!choice || typeof choice !== 'object') return choice;
  if (choice.function) return { name: choice.function.name };
  throw unsupported(`a \`tool_choice\` of type "${choice.type}". Name one function, or send fewer tools`);
}

function schemaOf({ response_format: format }: Body): JsonSchema | undefined {
  if (!format || format.type === 'text') return undefined;
  if (format.type === 'json_object' || format.type === 'json_schema') {
    return format.json_schema?.schema ?? { type: 'object' };
  }
  throw unsupported(`a \`response_format\` of type "${format.type}". Use "text", "json_object" or "json_schema"`);
}

export function readChatRequest(json: string): ChatRequest {
  const body = parse(json);
  return {
    messages: body.messages,
    tools: toolsOf(body),
    schema: schemaOf(body),
    options: {
      toolChoice: toolChoiceOf(body),
      maxCalls: body.parallel_tool_calls === false ? 1 : undefined,
      maxTokens: body.max_completion_tokens ?? body.max_tokens,
      temperature: body.temperature,
      seed: body.seed,
      thinking: thinkingFor(body.reasoning_effort),
    },
    stream: body.stream === true,
    includeUsage: body.stream_options?.include_usage === true,
  };
}
