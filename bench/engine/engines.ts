// For the page: each engine behind one interface. Only public APIs are used, so that an earlier release can run too.
import type { ChatCompletionMessage, ChatCompletionTool } from '@wllama/wllama';
import { loadStock } from '../../e2e/engine/stock.js';
import { median } from '../statistics.js';

const CONTEXT = 2304;
const WRITTEN_TOKENS = 13;
const LONGEST_REPLY = 100;

const takingText = (name: string, description: string) => ({
  description,
  parameters: { type: 'object', properties: { [name]: { type: 'string' } }, required: [name] } as const,
});
const TOOLS = {
  get_weather: takingText('city', 'Gives the current weather in a city.'),
  add_task: takingText('title', "Adds a task to the user's list."),
  search_notes: takingText('query', "Searches the user's notes."),
};

export interface Speed {
  /** Tokens a second. */
  readonly reading: number;
  readonly writing: number;
}

export interface Engine {
  /** Reads the message, and writes a few tokens greedily. */
  write(message: string): Promise<Speed>;
  /** Offers the tools, answers the model's calls with `run`, and gives its reply. */
  exchange(message: string, run: (input: { city: string }) => object): Promise<string>;
}

/** `write` gives how many of the prompt's tokens it had to read. */
async function timeTokens(write: (onToken: () => void) => Promise<number>): Promise<Speed> {
  const times = [performance.now()];
  const read = await write(() => times.push(performance.now()));
  const steps = times.slice(2).map((time, index) => time - times[index + 1]);
  return { reading: (1000 * read) / (times[1] - times[0]), writing: 1000 / median(steps) };
}

/** `url` is that of a built library's folder, of wllama's wasm, or of the other peer's script. */
export const LOADERS = {
  async toolmask(url: string, modelUrl: string): Promise<Engine> {
    const { loadModel, tool }: typeof import('toolmask') = await import(/* @vite-ignore */ `${url}index.js`);
    const model = await loadModel(await (await fetch(modelUrl)).blob(), { contextSize: CONTEXT, device: 'cpu' });
    let answer: Parameters<Engine['exchange']>[1];
    const execute = (input: unknown): object => answer(input as { city: string });
    const tools = Object.fromEntries(
      Object.entries(TOOLS).map(([name, { description, parameters }]) => [
        name,
        tool({ description, input: parameters, execute }),
      ]),
    );
    return {
      write: (message) =>
        timeTokens(async (onToken) => {
          const { usage } = await model.chat().send(message, { temperature: 0, maxTokens: WRITTEN_TOKENS, onToken })
            .result;
          return usage.promptTokens - usage.cachedTokens;
        }),
      async exchange(message, run) {
        answer = run;
        return (await model.chat({ tools }).send(message, { temperature: 0, maxTokens: LONGEST_REPLY }).result).text;
      },
    };
  },

  async wllama(url: string, modelUrl: string): Promise<Engine> {
    const wllama = await loadStock(modelUrl, url, {
      n_ctx: CONTEXT,
      n_parallel: 1,
      n_threads: 2,
      n_gpu_layers: 0,
      jinja: true,
    });
    const tools = Object.entries(TOOLS).map(([name, rest]) => ({ type: 'function', function: { name, ...rest } }));
    return {
      write: (content) =>
        timeTokens(async (onToken) => {
          let read = 0;
          await wllama.createChatCompletion({
            messages: [{ role: 'user', content }],
            temperature: 0,
            max_tokens: WRITTEN_TOKENS,
            stream: true,
            onData(chunk) {
              if (chunk.choices[0]?.delta.content) onToken();
              read = (chunk as { timings?: { prompt_n: number } }).timings?.prompt_n ?? read;
            },
          });
          if (read === 0) throw new Error('wllama did not say how much it read.');
          return read;
        }),
      async exchange(content, run) {
        const messages: ChatCompletionMessage[] = [{ role: 'user', content }];
        const request = {
          messages,
          tools: tools as unknown as ChatCompletionTool[],
          parallel_tool_calls: true,
          temperature: 0,
          max_tokens: LONGEST_REPLY,
        };
        for (;;) {
          const { message } = (await wllama.createChatCompletion(request)).choices[0];
          if (!message.tool_calls?.length) return message.content ?? '';
          messages.push(message);
          for (const { id, function: call } of message.tool_calls) {
            messages.push({ role: 'tool', tool_call_id: id, content: JSON.stringify(run(JSON.parse(call.arguments))) });
          }
        }
      },
    };
  },

  async 'llama.node'(url: string, modelUrl: string): Promise<Engine> {
    const { loadModel }: typeof import('@fugood/node-llama-wasm') = await import(/* @vite-ignore */ url);
    const context = await loadModel({ model: modelUrl, n_ctx: CONTEXT, n_threads: 2, wasm: { cacheDownloads: false } });
    return {
      async write(content) {
        const request = { messages: [{ role: 'user', content }], temperature: 0, n_predict: WRITTEN_TOKENS };
        // It passes its tokens on only at the end, so its own clock must serve.
        const { timings } = await context.completion(request);
        if (!timings) throw new Error('llama.node gave no timings.');
        return { reading: timings.prompt_per_second, writing: timings.predicted_per_second };
      },
      exchange: () => Promise.reject(new Error('llama.node is compared only in reading and writing.')),
    };
  },
};
