import { createXXHash128 } from 'hash-wasm';
import { ToolmaskError } from '../../src/errors.js';
import { hook } from '../llama/hooks.js';
import { gpuFailure } from '../llama/log.js';
import type { ModelGpu } from '../llama/model.js';
import { Runtime, type RuntimeOptions } from '../llama/runtime.js';
import { ADAPTER_OPTIONS } from './device.js';
import { encodeFused } from './fused/fuse.js';
import { readGraph } from './fused/graph.js';
import { graphKeys } from './graph-keys.js';
import { limitsToShow } from './limits.js';
import { placeWeights } from './output-layer.js';
import { Recorder } from './recorder.js';

/** llama.cpp's default is the most. The shaders work on tiles of 32 tokens, so fewer would take as long. */
export const BATCH_SIZES = { least: 32, most: 512 } as const;
/** A batch cannot be aborted and reports no progress, and llama.cpp gives up on one after 30 s. */
const BATCH_MILLISECONDS = 1000;
const SUCCESS = 0;

/** The GPU of one runtime. llama.cpp reaches it through a `Recorder`. */
export class Gpu implements ModelGpu {
  hasFlashAttention = false;
  batchSize: number = BATCH_SIZES.most;
  readonly #life: AbortController;
  #recorder: Recorder | undefined;

  /**
   * Starts llama.cpp with a GPU. The runtime stops, with `device-lost`, if that fails in any way. Tests and benchmarks turn
   * `isFused` off, to reach the shaders of llama.cpp that other models depend on.
   */
  static async start(
    options: Omit<RuntimeOptions, 'gpu' | 'life'>,
    { isFused = true } = {},
  ): Promise<{ runtime: Runtime; gpu: Gpu }> {
    const life = new AbortController();
    const gpu = new Gpu(life);
    const wgslLanguageFeatures = navigator.gpu.wgslLanguageFeatures ?? new Set();
    const api = { requestAdapter: () => gpu.#requestAdapter(), wgslLanguageFeatures };
    const runtime = await Runtime.start({ ...options, life, gpu: api });
    // An adapter may pass our probe and still fail llama.cpp's. The CPU counts as a device.
    if ((await runtime.run('countDevices')) < 2) {
      runtime.stop(
        new ToolmaskError('webgpu-unavailable', 'llama.cpp took no WebGPU device, and so put no layers on one.'),
      );
      runtime.stopped.throwIfAborted();
    }
    const keyOf = graphKeys(runtime, await createXXHash128());
    hook(runtime, 'compute', (compute, _backend, graph) => {
      const recorder = gpu.#recorder as Recorder;
      recorder.run(keyOf(graph), isFused ? () => encodeFused(readGraph(runtime, graph), recorder, compute) : compute);
      return SUCCESS;
    });
    // llama.cpp waits before it writes each input, and a queue keeps its order anyway. Read-backs still wait.
    hook(runtime, 'wait', () => SUCCESS);
    return { runtime, gpu };
  }

  private constructor(life: AbortController) {
    this.#life = life;
  }

  /** Fits the batches to a GPU that takes this long to read a token. */
  pace(milliseconds: number): void {
    const fitting = 2 ** Math.floor(Math.log2(BATCH_MILLISECONDS / milliseconds));
    this.batchSize = Math.min(Math.max(fitting, BATCH_SIZES.least), BATCH_SIZES.most);
  }

  placeWeights(runtime: Runtime): () => void {
    return placeWeights(runtime, (this.#recorder as Recorder).limits);
  }

  async finish(): Promise<void> {
    await this.#recorder?.finish().catch(({ message }) => this.#fail(gpuFailure(`The GPU failed (${message}).`)));
  }

  /** llama.cpp states no preference for an adapter. It only logs a lost device, and then waits on it. */
  async #requestAdapter(): Promise<GPUAdapter | null> {
    const adapter = await navigator.gpu.requestAdapter(ADAPTER_OPTIONS);
    if (!adapter) return null;
    const { info, limits, features } = adapter;
    const requestDevice = async (descriptor: GPUDeviceDescriptor): Promise<object> => {
      const device = await adapter.requestDevice(descriptor);
      device.lost.then(({ message }) => this.#fail(gpuFailure(`The GPU device was lost (${message}).`)));
      device.onuncapturederror = ({ error }) => this.#fail(gpuFailure(`The GPU failed (${error.message}).`));
      // In Node, Dawn hangs if a device is destroyed while it reports an error.
      this.#life.signal.addEventListener('abort', () => queueMicrotask(() => device.destroy()));
      this.hasFlashAttention = device.features.has('subgroups');
      this.#recorder = new Recorder(device);
      return this.#recorder.standIn();
    };
    return { info, limits: limitsToShow(limits), features, requestDevice } as GPUAdapter;
  }

  #fail(error: ToolmaskError): void {
    this.#life.abort(error);
  }
}
