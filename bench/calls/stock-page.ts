import { type ChatCompletionTool, Wllama } from '@wllama/wllama';
import type { Answer } from './score.js';
import { type Ask, CONTEXT_SIZE, MAX_TOKENS } from './settings.js';

/** Stock wllama's own tool calling: llama.cpp derives a prompt, a grammar and a parser from the chat template. It decodes greedily. */
export async function loadStock(modelUrl: string, wasmUrl: string, template?: string): Promise<Ask> {
  const wllama = new Wllama({ default: wasmUrl }, { suppressNativeLog: true });
  await wllama.loadModelFromUrl(modelUrl, {
    n_ctx: CONTEXT_SIZE,
    n_parallel: 1,
    n_threads: crossOriginIsolated ? navigator.hardwareConcurrency : 1,
    n_gpu_layers: 0,
    jinja: true,
    chat_template: template,
  });
  // A borrowed template's default system text would give the model another's name.
  const system = template ? [{ role: 'system' as const, content: 'You are a helpful assistant.' }] : [];
  return async ({ question, tools }) => {
    const start = performance.now();
    const request = {
      messages: [...system, { role: 'user' as const, content: question }],
      tools: tools.map((definition) => ({ type: 'function', function: definition }) as unknown as ChatCompletionTool),
      parallel_tool_calls: true,
      temperature: 0,
      max_tokens: MAX_TOKENS,
    };
    const response = await wllama.createChatCompletion(request);
    const { timings } = response as unknown as { timings: { predicted_ms: number } };
    const [{ message, finish_reason }] = response.choices;
    const finish: Answer['finish'] = finish_reason === 'length' ? 'cut-off' : 'end';
    const written = message.tool_calls?.map((call) => call.function) ?? [];
    return {
      finish,
      calls: finish === 'end' ? written.map((call) => ({ name: call.name, input: JSON.parse(call.arguments) })) : [],
      text: (message.content ?? '') + written.map((call) => `${call.name}(${call.arguments})`).join(''),
      promptTokens: response.usage.prompt_tokens,
      generatedTokens: response.usage.completion_tokens,
      seconds: (performance.now() - start) / 1000,
      writingSeconds: timings.predicted_ms / 1000,
    };
  };
}
