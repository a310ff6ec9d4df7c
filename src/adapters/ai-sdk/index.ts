import type {
  LanguageModelV4,
  LanguageModelV4CallOptions,
  LanguageModelV4Content,
  LanguageModelV4FunctionTool,
  LanguageModelV4GenerateResult,
  LanguageModelV4StreamPart,
  SharedV4Warning,
} from '@ai-sdk/provider';
import { pickOptions } from '../../options.js';
import { anySignal } from '../../run/async/abort.js';
import type { ModelOrLoader } from '../../run/model.js';
import type { SendOptions } from '../../run/options.js';
import type { JsonSchema } from '../../schema/libraries/to-json-schema.js';
import { ADAPTER_RULES, type AdapterOptions, THINKING_BY_EFFORT } from '../shared/adapter-options.js';
import { AdapterSession } from '../shared/adapter-session.js';
import type { Completion } from '../shared/answer.js';
import { type CompletionStream, complete } from '../shared/completion.js';
import { toReadable } from '../shared/to-readable.js';
import { StreamParts, toolCall } from './stream-parts.js';
import { partsLeftOut, toMessages } from './to-messages.js';

export type { AdapterOptions };

/**
 * A local model as the `model` of the Vercel AI SDK's `generateText`, `streamText` and agents. It takes a model as
 * `createChat` does, so it can be made before the model has loaded.
 *
 * @example
 * const { text } = await generateText({ model: languageModel(loadModel('/model.gguf')), prompt: 'Hello' });
 */
export function languageModel(model: ModelOrLoader, defaults: AdapterOptions = {}): LanguageModelV4 {
  const session = new AdapterSession(model, defaults);
  const start = (call: LanguageModelV4CallOptions, { stream, signal }: { stream: boolean; signal?: AbortSignal }) => {
    const { responseFormat: format } = call;
    const tools = (call.tools ?? []).flatMap((tool) => (tool.type === 'function' ? toTool(tool) : []));
    const output = format?.type === 'json' ? { ...format, schema: (format.schema ?? true) as JsonSchema } : undefined;
    const own = pickOptions<AdapterOptions>(call.providerOptions?.toolmask ?? {}, ADAPTER_RULES);
    const options = { ...optionsOf(call), ...own, signal };
    return complete(session, { messages: toMessages(call.prompt), tools, output, options, stream });
  };

  return {
    specificationVersion: 'v4',
    provider: 'toolmask',
    get modelId() {
      return session.holder.current?.info.name ?? 'local';
    },
    supportedUrls: {},

    async doGenerate(call) {
      const started = start(call, { stream: false, signal: call.abortSignal });
      const completion = await started.result.catch((thrown) => {
        // The SDK knows an abort by the signal's own reason.
        call.abortSignal?.throwIfAborted();
        throw thrown;
      });
      const said: LanguageModelV4Content[] = (['reasoning', 'text'] as const)
        .map((type) => ({ type, text: completion[type] }))
        .filter(({ text }) => text);
      const content = [...said, ...completion.calls.map(toolCall)];
      return { content, ...ending(completion), warnings: warningsFor(call, started) };
    },

    async doStream(call) {
      const cancellation = new AbortController();
      const signal = anySignal(cancellation.signal, call.abortSignal);
      return { stream: toReadable(streamParts(start(call, { stream: true, signal }), call, signal), cancellation) };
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

function warningsFor(call: LanguageModelV4CallOptions, stream: CompletionStream): SharedV4Warning[] {
  const tools = (call.tools ?? []).flatMap((tool) => (tool.type === 'provider' ? `provider tool ${tool.id}` : []));
  const options = Object.keys(call.providerOptions?.toolmask ?? {})
    .filter((name) => !Object.hasOwn(ADAPTER_RULES, name))
    .map((name) => `providerOptions.toolmask.${name}`);
  return [
    ...[...tools, ...options, ...partsLeftOut(call.prompt)].map((feature) => ({
      type: 'unsupported' as const,
      feature,
    })),
    ...stream.warnings().map((message) => ({ type: 'other' as const, message })),
  ];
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
  stream: CompletionStream,
  call: LanguageModelV4CallOptions,
  signal: AbortSignal,
): AsyncGenerator<LanguageModelV4StreamPart> {
  // The first part must carry the warnings, which are known by the first delta. A fault is dealt with in the loop
  // below.
  await stream[Symbol.asyncIterator]()
    .next()
    .catch(() => {});
  yield { type: 'stream-start', warnings: warningsFor(call, stream) };
  const parts = new StreamParts();
  try {
    for await (const delta of stream) yield* parts.add(delta);
  } catch (error) {
    signal.throwIfAborted();
    yield* parts.settle();
    yield { type: 'error', error };
    return;
  }
  const completion = await stream.result;
  yield* parts.end(completion);
  yield { type: 'finish', ...ending(completion) };
}
