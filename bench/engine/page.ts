// The timed part of the engine's benchmark. It uses only the public API, so that an earlier release can run it too.
import type { Wllama } from '@wllama/wllama';
import type { Model } from 'toolmask';
import { loadStock } from '../../e2e/engine/stock.js';
import { median } from '../statistics.js';

const CONTEXT = 2304;
const WRITTEN_TOKENS = 13;
/** Each of these takes one token. */
const WORDS = 'river stone light paper window garden morning table cloud market letter winter bridge music'.split(' ');

export interface Speed {
  /** Tokens a second. */
  readonly reading: number;
  readonly writing: number;
}

let model: Model | undefined;
let wllama: Wllama | undefined;
let seed = 1;

export async function loadLibrary(folder: string, modelUrl: string): Promise<string> {
  const { loadModel }: typeof import('toolmask') = await import(/* @vite-ignore */ `${folder}index.js`);
  model = await loadModel(await (await fetch(modelUrl)).blob(), { contextSize: CONTEXT, device: 'cpu' });
  return `${model.info.build} build, threads: ${model.info.threads}`;
}

export async function loadWllama(wasmUrl: string, modelUrl: string): Promise<void> {
  wllama = await loadStock(modelUrl, wasmUrl, { n_ctx: CONTEXT, n_parallel: 1, n_threads: 2, n_gpu_layers: 0 });
}

/** Reads a prompt of about so many tokens, which no cache has, and writes a few. Its words are drawn, so no draft is right. */
export async function measure(tokens: number): Promise<Speed> {
  const words = Array.from({ length: tokens }, () => {
    seed = (seed * 48271) % 2147483647;
    return WORDS[seed % WORDS.length];
  });
  const messages = [
    { role: 'user' as const, content: `${seed} ${words.join(' ')}\nWrite a long story with these words.` },
  ];
  const times = [performance.now()];
  const mark = (): void => void times.push(performance.now());
  let read: number;
  if (wllama) {
    let cached = 0;
    read = 0;
    await wllama.createChatCompletion({
      messages,
      temperature: 0,
      max_tokens: WRITTEN_TOKENS,
      stream: true,
      onData(chunk) {
        if (chunk.choices[0]?.delta.content) mark();
        const { timings } = chunk as { timings?: { prompt_n: number; cache_n: number } };
        if (timings) [read, cached] = [timings.prompt_n, timings.cache_n];
      },
    });
    if (!(read > cached)) throw new Error('wllama did not say how much it read.');
  } else {
    const options = { temperature: 0, maxTokens: WRITTEN_TOKENS, onToken: mark };
    const { usage } = await (model as Model).chat().send(messages[0].content, options).result;
    read = usage.promptTokens - usage.cachedTokens;
  }
  const steps = times.slice(2).map((time, index) => time - times[index + 1]);
  return { reading: (1000 * read) / (times[1] - times[0]), writing: 1000 / median(steps) };
}
