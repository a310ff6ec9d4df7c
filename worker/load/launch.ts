/** The part of a load that a chat model and an embedding model share: from its files to a model on its device. */
import { GLUES } from 'virtual:glue';
import { ToolmaskError } from '../../src/errors.js';
import type { ReportProgress } from '../../src/store/progress.js';
import { bytesIn } from '../../src/store/sizes.js';
import { type Device, fallBack } from '../gpu/device.js';
import { Gpu } from '../gpu/gpu.js';
import type { Trial } from '../gpu/trial.js';
import type { VirtualFile } from '../llama/files.js';
import { LlamaModel } from '../llama/model.js';
import { Projector } from '../llama/projector.js';
import { Runtime } from '../llama/runtime.js';
import { threadClass } from '../threads.js';
import { chooseThreads } from './environment.js';
import { ModelReader } from './model-reader.js';
import { filesOf, type Opened } from './open-files.js';
import { prepareGpuCheck } from './try-gpu.js';

export interface LoadListeners {
  readonly onProgress: ReportProgress;
  /** Called if the engine stops for good after it has loaded. */
  onDeath(error: ToolmaskError): void;
  /** The channel on which a thread that fails tells the page. Without one there are no further threads. */
  readonly alarm: string | undefined;
}

export interface Launched {
  readonly model: LlamaModel;
  readonly projector: Projector | undefined;
  readonly device: Device;
  /** A hash of the files' bytes. */
  readonly fingerprint: string;
}

/** Loads the model and runs `setUp` on it. If anything fails on the GPU, all starts again on the CPU. */
export async function launch<T>(
  opened: Opened,
  listeners: LoadListeners,
  setUp: (launched: Launched) => Promise<T>,
): Promise<T> {
  const total = bytesIn(filesOf(opened));
  let furthest = 0;
  const onProgress: ReportProgress = (progress) => {
    if (progress.loaded < furthest) return;
    furthest = progress.loaded;
    listeners.onProgress(progress);
  };
  onProgress({ phase: 'load', loaded: 0, total });
  const attempt = (device: Device) => launchOn(device, opened, { ...listeners, onProgress }, setUp);
  const result = await attempt(opened.device).catch((error: ToolmaskError) => {
    const isGpuAtFault =
      opened.device.kind === 'webgpu' && !['wasm-unavailable', 'storage-failed'].includes(error.code);
    if (!isGpuAtFault) throw error;
    const lead = error.code === 'webgpu-unavailable' ? '' : 'The model did not load on WebGPU. ';
    return attempt(fallBack(opened.request.device, lead + error.message));
  });
  opened.model.release();
  opened.projector?.release();
  onProgress({ phase: 'done', loaded: total, total });
  return result;
}

async function launchOn<T>(
  device: Device,
  opened: Opened,
  listeners: LoadListeners,
  setUp: (launched: Launched) => Promise<T>,
): Promise<T> {
  const { build } = opened;
  const { onProgress, onDeath, alarm } = listeners;
  const threading =
    alarm && crossOriginIsolated ? { threads: chooseThreads(), Thread: threadClass(build, alarm) } : { threads: 1 };
  const options = { build, glue: GLUES[build], module: await opened.wasm, ...threading };
  const checkGpu =
    device.kind === 'webgpu' &&
    (await prepareGpuCheck(opened, options.threads, (run) => tryOnCpu(opened, listeners, run)));
  const reader = await ModelReader.create(filesOf(opened), onProgress);
  const { runtime, gpu } = checkGpu ? await Gpu.start(options) : { runtime: await Runtime.start(options) };
  const { stopped } = runtime;
  try {
    const parts: VirtualFile[] = [];
    for (const file of opened.model.files) parts.push(await reader.open(file));
    const model = await LlamaModel.load(runtime, parts, gpu);
    if (gpu && checkGpu) await checkGpu(model, gpu);
    const projector = opened.projector && (await Projector.load(model, await reader.open(opened.projector.files[0])));
    const result = await setUp({ model, projector, device, fingerprint: reader.fingerprint() });
    stopped.throwIfAborted();
    stopped.addEventListener('abort', () => onDeath(stopped.reason));
    return result;
  } catch (thrown) {
    const error = runtime.log.loadError(thrown);
    runtime.stop(error);
    throw error;
  } finally {
    reader.close();
  }
}

/** The trial has a runtime of its own, since one never gives memory back while it lives. It is half of the progress. */
async function tryOnCpu(
  opened: Opened,
  { onProgress, alarm }: LoadListeners,
  run: (model: LlamaModel) => Promise<Trial>,
): Promise<Trial> {
  const total = bytesIn(filesOf(opened));
  const listeners: LoadListeners = {
    onProgress: ({ loaded }) => onProgress({ phase: 'load', loaded: Math.floor(loaded / 2), total }),
    onDeath() {},
    alarm,
  };
  const device: Device = { kind: 'cpu', reason: 'It is being tried.' };
  const { trial, runtime } = await launchOn(
    device,
    { ...opened, projector: undefined },
    listeners,
    async ({ model }) => ({
      trial: await run(model),
      runtime: model.runtime,
    }),
  );
  runtime.stop(new ToolmaskError('engine-failed', 'The trial is over.'));
  return trial;
}
