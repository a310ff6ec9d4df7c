import { Wllama } from '@wllama/wllama';
import { loadModel } from 'toolmask';

const CONTEXT_SIZE = 2048;

export interface Load {
  readonly library: 'toolmask' | 'wllama';
  readonly url: string;
  readonly sha256?: string;
}

/** Milliseconds until a model is ready. The page is not isolated, so both libraries run one CPU thread. */
export async function timeLoad({ library, url, sha256 }: Load, stockWasmUrl: string): Promise<number> {
  const start = performance.now();
  if (library === 'toolmask') {
    const { info } = await loadModel(url, { sha256, contextSize: CONTEXT_SIZE, device: 'cpu' });
    if (!info.stored) throw new Error('toolmask did not store the model.');
  } else {
    const wllama = new Wllama({ default: stockWasmUrl }, { suppressNativeLog: true });
    await wllama.loadModelFromUrl(url, { n_ctx: CONTEXT_SIZE, n_parallel: 1, n_gpu_layers: 0 });
    if (!(wllama.getLoadedContextInfo().n_vocab > 0)) throw new Error('wllama did not load the model.');
  }
  return performance.now() - start;
}

export interface Visit {
  readonly loaded: number;
  readonly firstToken: number;
}

/** Milliseconds until a model is ready with toolmask's default context, and until it has begun to answer a greeting. */
export async function timeVisit({ library, url }: Load, stockWasmUrl: string): Promise<Visit> {
  const start = performance.now();
  let answer: () => Promise<unknown>;
  if (library === 'toolmask') {
    const model = await loadModel(url, { contextSize: 8192, device: 'cpu' });
    answer = () => model.chat().send('Hi', { maxTokens: 1 }).result;
  } else {
    const wllama = new Wllama({ default: stockWasmUrl }, { suppressNativeLog: true });
    await wllama.loadModelFromUrl(url, { n_ctx: 8192, n_parallel: 1, n_gpu_layers: 0, n_threads: 2 });
    answer = () => wllama.createChatCompletion({ messages: [{ role: 'user', content: 'Hi' }], max_tokens: 1 });
  }
  const loaded = performance.now() - start;
  await answer();
  return { loaded, firstToken: performance.now() - start };
}

/** Stores a model, and stops before the engine reads it. */
export async function download({ library, url, sha256 }: Load, stockWasmUrl: string): Promise<void> {
  if (library === 'wllama') {
    await new Wllama({ default: stockWasmUrl }).modelManager.downloadModel(url);
    return;
  }
  const stop = new AbortController();
  await loadModel(url, {
    sha256,
    signal: stop.signal,
    onProgress: ({ phase, loaded, total }) => phase === 'verify' && loaded === total && stop.abort(),
  }).catch((error) => {
    if (!stop.signal.aborted) throw error;
  });
}

export async function clearStorage(): Promise<void> {
  const root = await navigator.storage.getDirectory();
  for await (const name of root.keys()) await root.removeEntry(name, { recursive: true });
}
