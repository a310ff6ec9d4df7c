import { GLUE, HOOK } from 'virtual:engine-scripts';
import { type CacheManager, type LoadedContextInfo, Wllama } from '@wllama/wllama';
import { type Remote, wrap } from 'comlink';
import { messageOf, ToolmaskError } from '../src/errors.js';
import { batchSizeFor } from './batches.js';
import type { Hook, HookEvent, Step } from './hook/protocol.js';
import { LlamaLog } from './llama-log.js';
import type { Build } from './protocol.js';

export interface LlamaOptions {
  /** The model's parts, and its projector if it has one. */
  readonly files: Blob[];
  readonly hasProjector: boolean;
  readonly build: Build;
  readonly wasmUrl: string;
  readonly contextSize: number;
  readonly threads: number;
  readonly useGpu: boolean;
  /** Called when llama.cpp turns to its vocabulary, and so will not ask this thread for the file's bytes for a while. */
  onIdle(): void;
}

/** What one step of llama.cpp's loop gave. */
interface Report {
  readonly step?: Step;
  readonly cachedTokens?: number;
  /** Why llama.cpp refused the request. `promptTokens` is there if the prompt was too long. */
  readonly refusal?: { message: string; promptTokens?: number };
}

/** The private members of wllama that raw prompts with images, and a loop of our own, need. */
interface Insides {
  proxy: { worker: Worker; wllamaAction<T>(name: string, body: object): Promise<T> };
}

/** wllama, with the hook on its engine thread. */
export class Llama {
  /** Resolves if the engine thread stops for good. */
  readonly death: Promise<ToolmaskError>;
  readonly #options: LlamaOptions;
  readonly #log = new LlamaLog({
    onWasmReady: () => this.#watchThread(),
    onHeaderRead: () => this.#options.onIdle(),
    onThreadError: (error) => this.#die(error),
  });
  readonly #wllama: Wllama;
  #die: (error: ToolmaskError) => void = () => {};
  #dead: ToolmaskError | undefined;
  #hook: Remote<Hook> | undefined;
  #events: HookEvent[] = [];

  constructor(options: LlamaOptions) {
    const { build, wasmUrl } = options;
    this.#options = options;
    this.#wllama = new Wllama({ default: wasmUrl }, { logger: this.#log.logger, cacheManager: {} as CacheManager });
    this.#wllama.getWorkerResources = () => ({
      wasmPath: wasmUrl,
      compat: build === 'compat',
      jsPath: { code: GLUE[build] + HOOK },
    });
    this.death = new Promise((resolve) => {
      this.#die = (error) => {
        this.#dead ??= error;
        resolve(error);
        // This rejects every action that waits.
        this.#wllama.exit();
      };
    });
  }

  get hook(): Remote<Hook> {
    this.#hook ??= wrap<Hook>(this.#proxy.worker);
    return this.#hook;
  }

  async load(): Promise<LoadedContextInfo & { media_marker: string; gpuLayers: number; threads: number }> {
    const { files, contextSize, threads, useGpu } = this.#options;
    try {
      await this.#wllama.loadModel(files, {
        n_ctx: contextSize,
        n_batch: batchSizeFor(this.#options),
        n_threads: threads,
        n_gpu_layers: useGpu ? undefined : 0,
        // A sliding-window model can then go back to any point of its prompt.
        swa_full: true,
        // More would interleave requests in the one hook.
        n_parallel: 1,
        // Prompts come rendered, so llama.cpp need not be able to parse the model's template.
        chat_template: 'chatml',
        // The request that proves the hook warms the model too.
        warmup: false,
      });
      const info = this.#wllama.getLoadedContextInfo() as LoadedContextInfo & { media_marker: string };
      // wllama reports success whatever happened.
      if (!(info.n_vocab > 0)) throw new Error('The model did not load.');
      return { ...info, gpuLayers: useGpu ? this.#log.gpuLayers : 0, threads: this.#wllama.getNumThreads() };
    } catch (error) {
      this.#die(this.#log.loadError(error, this.#options.wasmUrl));
      throw this.#dead;
    }
  }

  exit(): Promise<void> {
    return this.#wllama.exit();
  }

  /** Runs a completion, one step of llama.cpp's loop for each report. Leaving the loop cancels it. */
  async *complete(parameters: object, images: readonly Uint8Array[] = []): AsyncGenerator<Report> {
    const data_json = JSON.stringify({
      ...parameters,
      // Without a grammar, llama.cpp skips the sampler that the hook has taken over.
      grammar: 'root ::= "x"',
      // Whole replies are built as JSON, which fails on text that ends inside a character.
      stream: true,
      return_progress: true,
    });
    const request = { _name: 'cmpl_req', is_chat: false, is_asr: false, data_json, files: images };
    const { req_id } = await this.#act<{ req_id: number }>('completion', request);
    let running = true;
    try {
      while (running) {
        const result = await this.#act<PollResult>('get_result', { _name: 'gres_req', req_id });
        running = result.has_more;
        yield { ...readResult(result), step: this.#takeStep() };
      }
    } finally {
      if (running && !this.#dead) await this.#act('cancel', { _name: 'cncl_req', req_id });
    }
  }

  get #proxy(): Insides['proxy'] {
    return (this.#wllama as unknown as Insides).proxy;
  }

  /** Nothing is known of llama.cpp's state after an action has failed, so that ends the engine. */
  async #act<T>(name: string, body: object): Promise<T> {
    try {
      return await this.#proxy.wllamaAction<T>(name, body);
    } catch (error) {
      this.#die(this.#log.crash(messageOf(error)));
      throw this.#dead;
    }
  }

  async #watchThread(): Promise<void> {
    this.#proxy.worker.addEventListener('message', ({ data }) => this.#receive(data));
    const lock = await this.hook.holdLifeLock();
    if (lock) await navigator.locks.request(lock, () => this.#die(this.#log.crash('The browser ended its thread.')));
  }

  #receive(event: HookEvent | undefined): void {
    if (event?.verb === 'hook.step' || event?.verb === 'hook.failed') this.#events.push(event);
    if (event?.verb === 'hook.device-lost') {
      const advice = "Load the model again, with `device: 'cpu'` if this keeps happening.";
      this.#die(new ToolmaskError('device-lost', `The GPU device was lost (${event.message}). ${advice}`));
    }
  }

  #takeStep(): Step | undefined {
    const [event, ...others] = this.#events.splice(0);
    if (event?.verb === 'hook.failed') throw new Error(event.message);
    if (others.length > 0) throw new Error('llama.cpp sampled more than one token in a step.');
    return event?.verb === 'hook.step' ? event.step : undefined;
  }
}

interface PollResult {
  readonly has_more: boolean;
  readonly is_error: boolean;
  readonly data_json: string;
}

function readResult({ data_json, is_error }: PollResult): Report {
  const data = JSON.parse(data_json || 'null');
  if (is_error) return { refusal: { message: data.message, promptTokens: data.n_prompt_tokens } };
  return { cachedTokens: data?.prompt_progress?.cache };
}
