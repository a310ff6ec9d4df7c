import { type GgufMetadata, readGguf } from '../../src/store/gguf/read-gguf.js';
import { openModel } from '../../src/store/open-model.js';
import type { ReportProgress } from '../../src/store/progress.js';
import { bytesIn } from '../../src/store/sizes.js';
import { chooseDevice, type Device } from '../gpu/device.js';
import type { Build } from '../llama/abi.js';
import type { LoadRequest } from '../protocol.js';
import { compileWasm } from './compile-wasm.js';
import { checkEnvironment, chooseBuild, sizeLimit } from './environment.js';
import { checkRole } from './model-facts.js';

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

export function filesOf({ model, projector }: Opened): Blob[] {
  return [...model.files, ...(projector?.files ?? [])];
}
