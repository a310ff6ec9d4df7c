import type {
  LanguageModelV4,
  LanguageModelV4CallOptions,
  LanguageModelV4Content,
  LanguageModelV4GenerateResult,
  LanguageModelV4StreamPart,
  LanguageModelV4ToolCall,
  SharedV4Warning,
} from '@ai-sdk/provider';
import type { Model } from '../run/model.js';
import type { Stream } from '../run/stream.js';
import type { JsonSchema } from '../schema/input.js';
import { toMessages } from './ai-sdk-prompt.js';
import { type AdapterOptions, type Completion, complete, type Delta, thinkingFor, toReadable } from './completion.js';

const IGNORED_SETTINGS = ['topP', 'topK', 'presencePenalty', 'frequencyPenalty', 'stopSequences'] as const;

/** A loaded model as the `model` of the Vercel AI SDK's `generateText`, `streamText` and agents. */
export function languageModel(model: Model, defaults: AdapterOptions = {}): LanguageModelV4 {
  const start = (call: LanguageModelV4CallOptions, signal?: AbortSignal) => {
    const { toolChoice, responseFormat } = call;
    const tools = (call.tools ?? []).flatMap((tool) =>
      tool.type === 'function'
        ? { name: tool.name, description: tool.description, input: tool.inputSchema as JsonSchema }
        : [],
    );
    const schema =
      responseFormat?.type === 'json' ? ((responseFormat.schema as JsonSchema | undefined) ?? true) : undefined;
    const options = {
      toolChoice: toolChoice?.type === 'tool' ? { name: toolChoice.toolName } : toolChoice?.type,
      maxTokens: call.maxOutputTokens,
      temperature: call.temperature,
      seed: call.seed,
      thinking: thinkingFor(call.reasoning),
      signal,
    };
    return complete(model, { messages: toMessages(call.prompt), tools, schema, options }, defaults);
  };

  return {
    specificationVersion: 'v4',
    provider: 'toolmask',
    modelId: model.info.name,
    supportedUrls: {},

    async doGenerate(call) {
      const completion = await start(call, call.abortSignal).result.catch((thrown) => {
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
      return { stream: toReadable(streamParts(start(call, signal), warningsFor(call), signal), cancellation) };
    },
  };
}

function warningsFor(call: LanguageModelV4CallOptions): SharedV4Warning[] {
  const settings = IGNORED_SETTINGS.filter((name) => call[name] !== undefined);
  const tools = (call.tools ?? []).flatMap((tool) => (tool.type === 'provider' ? `provider tool ${tool.id}` : []));
  return [...settings, ...tools].map((feature) => ({ type: 'unsupported', feature }));
}

function toolCalls({ calls }: Completion): LanguageModelV4ToolCall[] {
  return calls.map((call) => ({ type: 'tool-call', toolCallId: call.id, toolName: call.name, input: call.arguments }));
}

function ending({ finish, usage }: Completion): Pick<LanguageModelV4GenerateResult, 'finishReason' | 'usage'> {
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
      outputTokens: { total: generatedTokens, text: undefined, reasoning: undefined },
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
  yield* toolCalls(completion);
  yield { type: 'finish', ...ending(completion) };
}
