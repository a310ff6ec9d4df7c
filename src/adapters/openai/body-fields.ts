/**
 * Every field of a chat request that OpenAI or llama-server defines is in one of three groups: it is honoured, it
 * cannot change an answer, or it is taken only at the value that does nothing. Any other field is refused by name.
 */
import { ANYTHING, BOOLEAN, either, oneOf, type Rule, type Rules, STRING, wholeNumber } from '../../options.js';
import { GENERATE_RULES } from '../../run/options.js';
import { isObject } from '../../schema/json.js';
import type { JsonSchema } from '../../schema/libraries/to-json-schema.js';
import type { Message, ToolDefinition } from '../../template/messages.js';
import { THINKING_BY_EFFORT } from '../shared/adapter-options.js';

/** The fields that are honoured. For llama-server, a limit or a seed of -1 means none. */
export interface RequestBody {
  messages: Message[];
  tools?: ToolDefinition[];
  tool_choice?: 'auto' | 'none' | 'required' | { type: string; function?: { name: string } };
  parallel_tool_calls?: boolean;
  response_format?: {
    type: string;
    json_schema?: { name?: string; description?: string; schema?: JsonSchema };
    schema?: JsonSchema;
  };
  json_schema?: JsonSchema;
  max_completion_tokens?: number;
  max_tokens?: number;
  n_predict?: number;
  temperature?: number;
  top_p?: number;
  top_k?: number;
  min_p?: number;
  presence_penalty?: number;
  frequency_penalty?: number;
  stop?: string | string[];
  seed?: number;
  reasoning_effort?: string;
  chat_template_kwargs?: { enable_thinking?: boolean; reasoning_effort?: string };
  thinking_budget_tokens?: number;
  reasoning_budget_tokens?: number;
  stream?: boolean;
  stream_options?: { include_usage?: boolean };
}

const objectWith = (fields: Rules): Rule => ['an object', isObject, fields];
const limitFrom = (least: number) => either(wholeNumber(least), oneOf(-1));
const EFFORT = oneOf(...Object.keys(THINKING_BY_EFFORT));

/** `ANYTHING` marks a value that is checked where it is used. */
const HONOURED: Rules<RequestBody> = {
  messages: ANYTHING,
  tools: ANYTHING,
  tool_choice: ANYTHING,
  parallel_tool_calls: BOOLEAN,
  response_format: objectWith({
    type: oneOf('text', 'json_object', 'json_schema'),
    json_schema: objectWith({ name: STRING, description: STRING, schema: ANYTHING, strict: BOOLEAN }),
    schema: ANYTHING,
  }),
  json_schema: ANYTHING,
  max_completion_tokens: limitFrom(1),
  max_tokens: limitFrom(1),
  n_predict: limitFrom(1),
  temperature: ANYTHING,
  top_p: GENERATE_RULES.topP,
  top_k: limitFrom(0),
  min_p: GENERATE_RULES.minP,
  presence_penalty: GENERATE_RULES.presencePenalty,
  frequency_penalty: GENERATE_RULES.frequencyPenalty,
  stop: ANYTHING,
  seed: ANYTHING,
  reasoning_effort: EFFORT,
  chat_template_kwargs: objectWith({ enable_thinking: BOOLEAN, reasoning_effort: EFFORT }),
  thinking_budget_tokens: limitFrom(0),
  reasoning_budget_tokens: limitFrom(0),
  stream: BOOLEAN,
  stream_options: objectWith({ include_usage: BOOLEAN, include_obfuscation: BOOLEAN }),
};

/** These concern billing, logging, caching or speed, or tune a sampler that another field must first switch on. */
const HARMLESS = [
  ...['model', 'user', 'safety_identifier', 'metadata', 'store', 'service_tier', 'prediction'],
  ...['prompt_cache_key', 'prompt_cache_options', 'prompt_cache_retention'],
  ...['cache_prompt', 'n_cache_reuse', 'id_slot', 'timings_per_token', 'return_progress', 'verbose'],
  ...['backend_sampling', 'n_keep', 'n_discard', 'min_keep', 'repeat_last_n', 'dynatemp_exponent', 'xtc_threshold'],
  ...['mirostat_tau', 'mirostat_eta', 'dry_base', 'dry_allowed_length', 'dry_penalty_last_n', 'dry_sequence_breakers'],
];

/**
 * What toolmask cannot do, each with the values that ask for none of it. An empty text, list or object is taken too.
 */
const UNSUPPORTED: Readonly<Record<string, readonly unknown[]>> = {
  n: [1],
  logprobs: [false],
  top_logprobs: [0],
  logit_bias: [],
  verbosity: ['medium'],
  modalities: [['text']],
  audio: [],
  functions: [],
  function_call: [],

  n_cmpl: [1],
  n_probs: [0],
  grammar: [],
  typical_p: [1],
  top_n_sigma: [-1],
  repeat_penalty: [1],
  dry_multiplier: [0],
  xtc_probability: [0],
  dynatemp_range: [0],
  mirostat: [0],
  samplers: [],
  ignore_eos: [false],
  lora: [],
  reasoning_format: ['auto', 'deepseek'],
  parse_tool_calls: [true],
  add_generation_prompt: [true],
  continue_final_message: [false],
};

const LEFT_OUT = 'left out, since toolmask does not support it';
/** For fields that even an empty object switches on. */
const NEVER: Rule = [LEFT_OUT, () => false];

function onlyAt(values: readonly unknown[]): Rule {
  const idle = values.map((value) => JSON.stringify(value));
  return [[...idle, LEFT_OUT].join(' or '), (value) => [...idle, '""', '[]', '{}'].includes(JSON.stringify(value))];
}

export const BODY_RULES: Rules<RequestBody> & Rules = {
  ...HONOURED,
  ...Object.fromEntries(HARMLESS.map((name) => [name, ANYTHING])),
  ...Object.fromEntries(Object.entries(UNSUPPORTED).map(([name, values]) => [name, onlyAt(values)])),
  web_search_options: NEVER,
  moderation: NEVER,
};
