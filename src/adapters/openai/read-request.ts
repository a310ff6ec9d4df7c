import { ToolmaskError } from '../../errors.js';
import { ANYTHING, BOOLEAN, checkOptions, STRING } from '../../options.js';
import type { SendOptions } from '../../run/options.js';
import { isObject } from '../../schema/json.js';
import type { Message } from '../../template/messages.js';
import { THINKING_BY_EFFORT } from '../shared/adapter-options.js';
import type { CompletionRequest } from '../shared/completion.js';
import { fileText, underName } from '../shared/file-text.js';
import { BODY_RULES, type RequestBody } from './body-fields.js';

export interface OpenAiRequest extends CompletionRequest {
  readonly includeUsage: boolean;
}

const FUNCTION_RULES = { name: STRING, description: STRING, parameters: ANYTHING, strict: BOOLEAN };

const unsupported = (what: string) => new ToolmaskError('invalid-option', `toolmask does not support ${what}.`);
const unlessNone = (value: number | undefined) => (value === -1 ? undefined : value);

/** Checks the body of a request for a chat completion, and translates it. */
export function readOpenAiRequest(json: string): OpenAiRequest {
  const body = parse(json);
  return {
    messages: Array.isArray(body.messages) ? body.messages.map(withPlainParts) : body.messages,
    tools: toolsOf(body),
    output: outputOf(body),
    options: {
      toolChoice: toolChoiceOf(body),
      maxCalls: body.parallel_tool_calls === false ? 1 : undefined,
      maxTokens: unlessNone(body.max_completion_tokens) ?? unlessNone(body.max_tokens) ?? unlessNone(body.n_predict),
      temperature: body.temperature,
      topP: body.top_p,
      topK: body.top_k === -1 ? 0 : body.top_k,
      minP: body.min_p,
      presencePenalty: body.presence_penalty,
      frequencyPenalty: body.frequency_penalty,
      stop: body.stop || undefined,
      seed: unlessNone(body.seed),
      thinking: thinkingOf(body),
    },
    stream: body.stream === true,
    includeUsage: body.stream_options?.include_usage === true,
  };
}

function parse(json: string): RequestBody {
  let body: unknown;
  try {
    body = JSON.parse(json);
  } catch (cause) {
    throw new ToolmaskError('invalid-option', 'The body of the request is not JSON.', { cause });
  }
  if (!isObject(body)) throw new ToolmaskError('invalid-option', 'The body of the request must be a JSON object.');
  return checkOptions(body as unknown as RequestBody, BODY_RULES) as RequestBody;
}

/** Turns OpenAI's refusal and file parts into text. Whatever else is amiss is left to the history's own check. */
function withPlainParts(message: Message): Message {
  if (!Array.isArray(message?.content)) return message;
  const content = message.content.map((part) => {
    const text = textOfPart(part);
    return text === undefined ? part : { type: 'text' as const, text };
  });
  return { ...message, content };
}

function textOfPart(part: unknown): string | undefined {
  if (!isObject(part)) return undefined;
  if (part.type === 'refusal' && typeof part.refusal === 'string') return part.refusal;
  if (part.type !== 'file' || !isObject(part.file)) return undefined;
  const { file_data: data, filename } = part.file;
  const text = typeof data === 'string' ? fileText(data) : undefined;
  if (text !== undefined) return underName(text, typeof filename === 'string' ? filename : undefined);
  throw new ToolmaskError('unsupported-content', 'A file can be read only if it is text, and is given as `file_data`.');
}

function toolsOf({ tools = [] }: RequestBody): OpenAiRequest['tools'] {
  if (!Array.isArray(tools) || tools.some((tool) => typeof tool?.function?.name !== 'string')) {
    throw unsupported("`tools` other than a list of { type: 'function', function: { name, … } }");
  }
  return tools.map((tool) => {
    const { description, parameters } = checkOptions(tool.function, FUNCTION_RULES, 'invalid-tool');
    return { name: tool.function.name, description, input: parameters };
  });
}

function toolChoiceOf({ tool_choice: choice }: RequestBody): SendOptions['toolChoice'] {
  if (typeof choice !== 'object') return choice;
  if (choice.function) return { name: choice.function.name };
  throw unsupported(`a \`tool_choice\` of type "${choice.type}". Name one function, or send fewer tools`);
}

/** OpenAI has one place for a schema, and llama-server two more. */
function outputOf({ response_format: format, json_schema: bare }: RequestBody): OpenAiRequest['output'] {
  const schemas = [format?.json_schema?.schema, format?.schema, bare].filter((schema) => schema != null);
  if (schemas.length > 1) throw unsupported('two output schemas. Give one, as `response_format.json_schema.schema`');
  if (format?.type === 'text' && schemas.length > 0)
    throw unsupported('a schema for a `response_format` of type "text"');
  if (schemas.length === 0 && (format?.type ?? 'text') === 'text') return undefined;
  return { ...format?.json_schema, schema: schemas[0] ?? { type: 'object' } };
}

/** A request has several ways to set reasoning. Where they disagree, off wins over on, and a budget over an effort. */
function thinkingOf(body: RequestBody): SendOptions['thinking'] {
  const { enable_thinking: enabled, reasoning_effort: templateEffort } = body.chat_template_kwargs ?? {};
  const byEffort = THINKING_BY_EFFORT[body.reasoning_effort ?? templateEffort ?? ''];
  if (enabled === false || byEffort === false) return false;
  const budget = unlessNone(body.thinking_budget_tokens ?? body.reasoning_budget_tokens);
  return budget === undefined ? (byEffort ?? enabled) : { budget };
}
