// Runs where WebGPU is: in a browser's worker, or in Node with Dawn.
import { ADAPTER_OPTIONS, describeAdapter, isSoftware } from '../../worker/gpu/device.js';
import { Gpu } from '../../worker/gpu/gpu.js';
import { limitsToShow } from '../../worker/gpu/limits.js';
import { placeWeights } from '../../worker/gpu/output-layer.js';
import { difference, sampleOf } from '../../worker/gpu/trial.js';
import { LlamaContext } from '../../worker/llama/context.js';
import { readableBytes } from '../../worker/llama/files.js';
import { LlamaModel } from '../../worker/llama/model.js';
import { Runtime, type RuntimeOptions } from '../../worker/llama/runtime.js';
import { median } from '../statistics.js';
import { type Counts, countCalls } from './count-calls.js';

const CONTEXT = { size: 2048, batchSize: 512, maxOutputs: 32 };
/** Tools and a message. The written tokens then cross a multiple of 256, where llama.cpp's graph changes. */
const PROMPT_TOKENS = 240;
const WRITTEN_TOKENS = 32;
const HOST_ROUNDS = 7;
/** For the driver to free what was collected. */
const SETTLING_MS = 500;
/** The passes of a call whose tools are cached: the message, and then forced, drafted and sampled tokens. */
const CALL = [16, 9, 1, 6, 1, 1, 4, 1, 2];

export interface Settings {
  /** Whether to time the GPU's own work even on a software adapter. */
  readonly speed: boolean;
  readonly rounds: number;
}

/** The second is toolmask with only llama.cpp's shaders, which is how it runs what its own do not know. */
const PATHS = ['toolmask', 'unfused', 'untouched'] as const;
export type Path = (typeof PATHS)[number];

export interface Results {
  readonly adapter: string;
  /** For a written token. */
  readonly counts: Record<Path, Counts>;
  /** In milliseconds. */
  readonly times: Record<string, Record<Path, number>>;
  /** How far toolmask's logits are from the CPU's. */
  readonly error?: number;
}

/** `untouched` is the same wasm with llama.cpp's own shaders. */
export async function measure(
  options: RuntimeOptions,
  untouched: WebAssembly.Module,
  weights: Uint8Array,
  { speed, rounds }: Settings,
): Promise<Results> {
  const adapter = await navigator.gpu?.requestAdapter(ADAPTER_OPTIONS);
  if (!adapter?.features.has('shader-f16')) throw new Error('There is no WebGPU adapter with shader-f16.');
  const file = [readableBytes(weights)];
  const { runtime, gpu } = await Gpu.start(options);
  const unfused = await Gpu.start(options, { isFused: false });
  const { wgslLanguageFeatures } = navigator.gpu;
  // This path is shown the same limits, and gets its output layer on the GPU too, whose arithmetic would count as the host's.
  const { info, features, limits } = adapter;
  const shown = { info, features, limits: limitsToShow(limits), requestDevice: adapter.requestDevice.bind(adapter) };
  const api = { requestAdapter: async () => shown as GPUAdapter, wgslLanguageFeatures };
  const plain = {
    hasFlashAttention: true,
    batchSize: CONTEXT.batchSize,
    placeWeights: (runtime: Runtime) => placeWeights(runtime, limits),
    finish: async () => {},
  };
  const stock = await Runtime.start({ ...options, module: untouched, gpu: api });
  const contexts = {
    toolmask: await LlamaContext.create(await LlamaModel.load(runtime, file, gpu), CONTEXT),
    unfused: await LlamaContext.create(await LlamaModel.load(unfused.runtime, file, unfused.gpu), CONTEXT),
    untouched: await LlamaContext.create(await LlamaModel.load(stock, file, plain), CONTEXT),
  };
  const onEach = <T>(work: (context: LlamaContext) => Promise<T>): Promise<Record<Path, T>> =>
    byPath((path) => settle().then(() => work(contexts[path])));
  /** The paths take turns, and the first round is not counted. */
  const race = async (count: number, time: (context: LlamaContext) => Promise<number>) => {
    const all: Record<Path, number>[] = [];
    for (let round = 0; round <= count; round++) all.push(await onEach(time));
    return byPath(async (path) => median(all.slice(1).map((times) => times[path])));
  };
  const singles = Array<number>(WRITTEN_TOKENS).fill(1);
  const write = async (context: LlamaContext) => (await timePasses(context, singles, PROMPT_TOKENS)) / WRITTEN_TOKENS;
  const read = (context: LlamaContext) => timePasses(context, [PROMPT_TOKENS], 0, 1);

  const { prototype } = GPUComputePassEncoder;
  const { dispatchWorkgroups } = prototype;
  prototype.dispatchWorkgroups = () => undefined;
  // A load reads one token too.
  await onEach((context) => timePasses(context, [1], 0));
  await onEach(read);
  const counts = await onEach(async (context) => {
    const { counts, stop } = countCalls();
    await write(context).finally(stop);
    for (const kind of Object.keys(counts) as (keyof Counts)[]) counts[kind] /= WRITTEN_TOKENS;
    return counts;
  });
  const times: Results['times'] = {
    'host, a token': await race(HOST_ROUNDS, write),
    'host, a call': await race(HOST_ROUNDS, (context) => timePasses(context, CALL, PROMPT_TOKENS)),
  };
  prototype.dispatchWorkgroups = dispatchWorkgroups;
  const results = { adapter: await describeAdapter(), counts, times };
  if (isSoftware(adapter) && !speed) return results;

  times[`reading ${PROMPT_TOKENS} tokens`] = await race(rounds, read);
  times['writing a token'] = await race(rounds, write);
  times['a whole call'] = await race(rounds, (context) => timePasses(context, CALL, PROMPT_TOKENS));
  const onCpu = await LlamaContext.create(await LlamaModel.load(runtime, file), CONTEXT);
  return { ...results, error: difference(await logitsOf(onCpu), await logitsOf(contexts.toolmask)) };
}

async function byPath<T>(work: (path: Path) => Promise<T>): Promise<Record<Path, T>> {
  const results: Partial<Record<Path, T>> = {};
  for (const path of PATHS) results[path] = await work(path);
  return results as Record<Path, T>;
}

/** The untouched path's bind groups live until they are collected, and lavapipe crashes if they pile up. */
function settle(): Promise<void> {
  globalThis.gc?.();
  return new Promise((resolve) => setTimeout(resolve, SETTLING_MS));
}

/** Goes back to `start`, and gives the milliseconds that passes of these lengths take. */
async function timePasses(
  context: LlamaContext,
  lengths: readonly number[],
  start: number,
  outputs?: number,
): Promise<number> {
  context.truncate(start);
  const began = performance.now();
  let position = start;
  for (const length of lengths) {
    const tokens = Array.from({ length }, (_, index) => 37 * (position + index));
    await context.decode(tokens, position, { outputs: outputs ?? length });
    position += length;
  }
  return performance.now() - began;
}

async function logitsOf(context: LlamaContext): Promise<number[][]> {
  const rows: number[][] = [];
  let position = 0;
  for (const length of [32, 4, 1]) {
    await timePasses(context, [length], position, 1);
    rows.push(sampleOf(context.logits(0)));
    position += length;
  }
  return rows;
}

/** For `onBareEngine`. */
export async function measureInBrowser(
  options: RuntimeOptions,
  urls: { untouched: string; weights: string },
  settings: Settings,
): Promise<Results> {
  const weights = new Uint8Array(await (await fetch(urls.weights)).arrayBuffer());
  return measure(options, await WebAssembly.compileStreaming(fetch(urls.untouched)), weights, settings);
}
