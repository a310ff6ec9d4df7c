/** The part of a load that a chat model and an embedding model share: from a source to a model on its device. */
import { GLUES } from 'virtual:glue';
import { ToolmaskError } from '../../src/errors.js';
import { type GgufMetadata, readGguf } from '../../src/store/gguf/read-gguf.js';
import { openModel } from '../../src/store/open-model.js';
import type { ReportProgress } from '../../src/store/progress.js';
import { bytesIn } from '../../src/store/sizes.js';
import { findGpuFault } from '../gpu/check.js';
import { chooseDevice, type Device, fallBack } from '../gpu/device.js';
import { watchGpu } from '../gpu/watch.js';
import type { Build } from '../llama/abi.js';
import type { VirtualFile } from '../llama/files.js';
import { LlamaModel } from '../llama/model.js';
import { Projector } from '../llama/projector.js';
import { Runtime } from '../llama/runtime.js';
import type { LoadRequest } from '../protocol.js';
import { threadClass } from '../threads.js';
import { compileWasm } from './compile-wasm.js';
import { checkEnvironment, chooseBuild, chooseThreads, sizeLimit } from './environment.js';
import { checkRole, headSizeOf } from './model-facts.js';
import { ModelReader } from './model-reader.js';

export interface LoadListeners {
  readonly onProgress: ReportProgress;
  /** Called if the engine stops for good after it has loaded. */
  onDeath(error: ToolmaskError): void;
  /** The channel on which a thread that fails tells the page. Without one there are no further threads. */
  readonly alarm: string | undefined;
}

/** A model's files, checked and ready for llama.cpp. */
export interface Opened {
  readonly request: LoadRequest;
  readonly build: Build;
  readonly wasm: Promise<WebAssembly.Module>;
  readonly device: Device;
  readonly metadata: GgufMetadata;
  readonly model: Awaited<ReturnType<typeof openModel>>;
  readonly projector?: Opened['model'];
}

interface Launched {
  readonly model: LlamaModel;
  readonly projector: Projector | undefined;
  readonly device: Device;
  /** A hash of the files' bytes. */
  readonly fingerprint: string;
}

/** `inspect` may refuse the model by its metadata, before the projector is fetched. */
export async function openFiles(
  request: LoadRequest,
  onProgress: ReportProgress,
  inspect: (metadata: GgufMetadata) => void,
): Promise<Opened> {
  const { source, baseUrl, token, hubUrl, sha256 } = request;
  const [device] = await Promise.all([chooseDevice(request.device), checkEnvironment()]);
  const build = chooseBuild();
  // It compiles while the model downloads. A failure waits until the wasm is needed.
  const wasm = compileWasm(request.wasmUrls[build]);
  wasm.catch(() => {});

  const access = { baseUrl, token, hubUrl, onProgress };
  const maxSize = sizeLimit(build, device);
  const model = await openModel(source, { ...access, sha256, maxSize });
  const metadata = await readGguf(model.files[0]);
  inspect(metadata);
  const opened = { request, build, wasm, device, metadata, model };
  if (request.projector === undefined) return opened;

  const room = { ...maxSize, total: maxSize.total - bytesIn(model.files) };
  const projector = await openModel(request.projector, { ...access, maxSize: room });
  checkRole(await readGguf(projector.files[0]), 'projector');
  return { ...opened, projector };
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
  { onProgress, onDeath, alarm }: LoadListeners,
  setUp: (launched: Launched) => Promise<T>,
): Promise<T> {
  const { build, metadata } = opened;
  const onGpu = device.kind === 'webgpu';
  const life = new AbortController();
  const watched = onGpu ? watchGpu((error) => life.abort(error)) : undefined;
  life.signal.addEventListener('abort', () => watched?.destroy());
  const reader = await ModelReader.create(filesOf(opened), onProgress);
  const runtime = await Runtime.start({
    build,
    glue: GLUES[build],
    module: await opened.wasm,
    ...(alarm && crossOriginIsolated
      ? { threads: chooseThreads(), Thread: threadClass(build, alarm) }
      : { threads: 1 }),
    gpu: watched?.gpu,
    life,
  });
  try {
    if (onGpu) await checkGpu(runtime, opened.model.files, metadata);
    const parts: VirtualFile[] = [];
    for (const file of opened.model.files) parts.push(await reader.open(file));
    const model = await LlamaModel.load(runtime, parts, onGpu);
    const projector = opened.projector && (await Projector.load(model, await reader.open(opened.projector.files[0])));
    const result = await setUp({ model, projector, device, fingerprint: reader.fingerprint() });
    life.signal.throwIfAborted();
    life.signal.addEventListener('abort', () => onDeath(life.signal.reason));
    return result;
  } catch (thrown) {
    const error = runtime.log.loadError(thrown);
    runtime.stop(error);
    throw error;
  } finally {
    reader.close();
  }
}

/** An adapter may pass our probe and still fail llama.cpp's, or compute noise. */
async function checkGpu(runtime: Runtime, files: readonly Blob[], metadata: GgufMetadata): Promise<void> {
  // The CPU counts as a device.
  const hasGpu = (await runtime.run('countDevices')) > 1;
  const fault = hasGpu
    ? await findGpuFault(runtime, files, headSizeOf(metadata))
    : 'llama.cpp took no WebGPU device, and so put no layers on one.';
  if (fault) throw new ToolmaskError('webgpu-unavailable', fault);
}

function filesOf({ model, projector }: Opened): Blob[] {
  return [...model.files, ...(projector?.files ?? [])];
}
