import type {
  LanguageModelV4,
  LanguageModelV4CallOptions,
  LanguageModelV4Content,
  LanguageModelV4FunctionTool,
  LanguageModelV4GenerateResult,
  LanguageModelV4StreamPart,
  LanguageModelV4ToolCall,
  SharedV4Warning,
} from '@ai-sdk/provider';
import type { Model } from '../run/model.js';
import type { SendOptions } from '../run/options.js';
import type { Stream } from '../run/stream.js';
import type { JsonSchema } from '../schema/input.js';
import { type AdapterOptions, checkDefaults, THINKING_BY_EFFORT } from './adapter-options.js';
import { partsLeftOut, toMessages } from './ai-sdk-prompt.js';
import type { Completion, Delta } from './answer.js';
import { complete } from './completion.js';
import { toReadable } from './to-readable.js';

/** Each of these gets a warning, which is the SDK's way to refuse a setting. */
/** A loaded model as the `model` of the Vercel AI SDK's `generateText`, `streamText` and agents. */
export function languageModel(model: Model, defaults: AdapterOptions = {}): LanguageModelV4 {
  const checkedDefaults = checkDefaults(defaults);
  const start = (call: LanguageModelV4CallOptions, { stream, signal }: { stream: boolean; signal?: AbortSignal }) => {
    const { responseFormat: format } = call;
    const tools = (call.tools ?? []).flatMap((tool) => (tool.type === 'function' ? toTool(tool) : []));
    const output = format?.type === 'json' ? { ...format, schema: (format.schema ?? true) as JsonSchema } : undefined;
    const options = { ...optionsOf(call), signal };
    return complete(model, { messages: toMessages(call.prompt), tools, output, options, stream }, checkedDefaults);
  };

  return {
    specificationVersion: 'v4',
    provider: 'toolmask',
    modelId: model.info.name,
    supportedUrls: {},

    async doGenerate(call) {
      const completion = await start(call, { stream: false, signal: call.abortSignal }).result.catch((thrown) => {
        // The SDK knows an abort by the signal's own reason.
        call.abortSignal?.throwIfAborted();
        throw thrown;
      });
      const content: LanguageModelV4Content[] = (['reasoning', 'text'] as const)
        .map((type) => ({ type, text: completion[type] }))
        .filter(({ text }) => text);
      return { content: [...content, ...toolCalls(completion)], ...ending(completion), warnings: warningsFor(call) };
    },

    async doStream(call) {
      const cancellation = new AbortController();
      const signal = AbortSignal.any([cancellation.signal, ...(call.abortSignal ? [call.abortSignal] : [])]);
      const parts = streamParts(start(call, { stream: true, signal }), warningsFor(call), signal);
      return { stream: toReadable(parts, cancellation) };
    },
  };
}

function optionsOf(call: LanguageModelV4CallOptions): SendOptions {
  const { toolChoice } = call;
  return {
    toolChoice: toolChoice?.type === 'tool' ? { name: toolChoice.toolName } : toolChoice?.type,
    maxTokens: call.maxOutputTokens,
    temperature: call.temperature,
    topK: call.topK,
    topP: call.topP,
    presencePenalty: call.presencePenalty,
    frequencyPenalty: call.frequencyPenalty,
    stop: call.stopSequences,
    seed: call.seed,
    thinking: THINKING_BY_EFFORT[call.reasoning ?? 'provider-default'],
  };
}

/** Templates print a tool's description and its schema, so its examples join the description. */
function toTool({ name, description, inputSchema, inputExamples = [] }: LanguageModelV4FunctionTool) {
  const examples = inputExamples.map(({ input }) => `Example input: ${JSON.stringify(input)}`);
  return { name, description: [description, ...examples].filter(Boolean).join('\n'), input: inputSchema as JsonSchema };
}

function warningsFor(call: LanguageModelV4CallOptions): SharedV4Warning[] {
  const tools = (call.tools ?? []).flatMap((tool) => (tool.type === 'provider' ? `provider tool ${tool.id}` : []));
  const options = Object.keys(call.providerOptions?.toolmask ?? {}).map((name) => `providerOptions.toolmask.${name}`);
  return [...tools, ...options, ...partsLeftOut(call.prompt)].map((feature) => ({
    type: 'unsupported',
    feature,
  }));
}

function toolCalls({ calls }: Completion): LanguageModelV4ToolCall[] {
  return calls.map((call) => ({ type: 'tool-call', toolCallId: call.id, toolName: call.name, input: call.arguments }));
}

function ending({
  finish,
  usage,
  reasoningTokens,
}: Completion): Pick<LanguageModelV4GenerateResult, 'finishReason' | 'usage'> {
  const { promptTokens, cachedTokens, generatedTokens } = usage;
  return {
    finishReason: { unified: finish, raw: finish },
    usage: {
      inputTokens: {
        total: promptTokens,
        noCache: promptTokens - cachedTokens,
        cacheRead: cachedTokens,
        cacheWrite: undefined,
      },
      outputTokens: { total: generatedTokens, text: generatedTokens - reasoningTokens, reasoning: reasoningTokens },
      raw: { ...usage },
    },
  };
}

async function* streamParts(
  stream: Stream<Delta, Completion>,
  warnings: SharedV4Warning[],
  signal: AbortSignal,
): AsyncGenerator<LanguageModelV4StreamPart> {
  yield { type: 'stream-start', warnings };
  let block: { type: Delta['type']; id: string } | undefined;
  let blocks = 0;
  try {
    for await (const { type, text } of stream) {
      if (block?.type !== type) {
        if (block) yield { type: `${block.type}-end`, id: block.id };
        block = { type, id: String(blocks++) };
        yield { type: `${type}-start`, id: block.id };
      }
      yield { type: `${type}-delta`, id: block.id, delta: text };
    }
  } catch (error) {
    signal.throwIfAborted();
    yield { type: 'error', error };
    return;
  }
  if (block) yield { type: `${block.type}-end`, id: block.id };
  const completion = await stream.result;
  for (const call of toolCalls(completion)) {
    // The SDK calls a tool's `onInputStart` and `onInputDelta` for these parts.
    const { toolCallId: id, toolName } = call;
    yield { type: 'tool-input-start', id, toolName };
    yield { type: 'tool-input-delta', id, delta: call.input };
    yield { type: 'tool-input-end', id };
    yield call;
  }
  yield { type: 'finish', ...ending(completion) };
}
