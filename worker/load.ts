import { ToolmaskError } from '../src/errors.js';
import { bytesIn } from '../src/store/entry.js';
import { readGguf } from '../src/store/gguf.js';
import { openModel } from '../src/store/open.js';
import type { ReportProgress } from '../src/store/progress.js';
import { chooseDevice, type Device, fallBack } from './device.js';
import { checkEnvironment, chooseBuild, chooseThreads, sizeLimit } from './environment.js';
import { toPlaceholder } from './hook/protocol.js';
import { TokenTable } from './lexicon.js';
import { Llama, type LlamaOptions } from './llama.js';
import { chatTemplateOf, checkRole, contextSizeOf, isRecurrent } from './model-facts.js';
import type { Loaded, LoadRequest } from './protocol.js';
import { Session } from './session.js';

export async function load(
  request: LoadRequest,
  { onProgress, onDeath }: { onProgress: ReportProgress; onDeath: (error: ToolmaskError) => void },
): Promise<{ loaded: Loaded; session: Session }> {
  const { source, baseUrl, token, hubUrl, sha256 } = request;
  const [wantedDevice] = await Promise.all([chooseDevice(request.device), checkEnvironment()]);
  const build = chooseBuild();

  const access = { baseUrl, token, hubUrl, onProgress };
  const maxSize = sizeLimit(build, wantedDevice);
  const model = await openModel(source, { ...access, sha256, maxSize });
  const metadata = await readGguf(model.files[0]);
  checkRole(metadata, 'model');
  const template = request.template ?? chatTemplateOf(metadata);
  const tokens = new TokenTable(metadata, template);
  const room = { ...maxSize, total: maxSize.total - bytesIn(model.files) };
  const projector =
    request.projector === undefined ? undefined : await openModel(request.projector, { ...access, maxSize: room });
  if (projector) checkRole(await readGguf(projector.files[0]), 'projector');
  const files = [...model.files, ...(projector?.files ?? [])];

  const total = bytesIn(files);
  onProgress({ phase: 'load', loaded: 0, total });
  const contextSize = contextSizeOf(metadata, request.contextSize);
  const options = {
    files,
    hasProjector: projector !== undefined,
    build,
    wasmUrl: request.wasmUrls[build],
    contextSize,
    threads: chooseThreads(),
    onIdle: () => tokens.prepare(),
  };
  const { llama, engine, device } = await start(options, wantedDevice, request.device);
  llama.death.then(onDeath);
  model.release();
  projector?.release();

  const addBos = engine.add_bos_token && engine.token_bos >= 0;
  const bos = addBos ? engine.token_bos : undefined;
  await llama.hook.setUp(tokens.toLexicon({ end: engine.list_tokens_eog, bos }));
  await proveHook(llama);
  onProgress({ phase: 'done', loaded: total, total });

  const images = engine.has_image_input;
  const session = new Session(llama, {
    contextSize,
    mediaMarker: images ? engine.media_marker : undefined,
    isRecurrent: isRecurrent(metadata),
  });
  const info = {
    name: String(metadata['general.name'] ?? (typeof source === 'string' ? source : 'Unnamed model')),
    device: device.kind,
    ...(device.kind === 'cpu' && { deviceReason: device.reason }),
    gpuLayers: engine.gpuLayers,
    threads: engine.threads,
    build,
    contextSize,
    stored: model.stored,
    images,
  };
  const [bosToken, eosToken] = [engine.token_bos, engine.token_eos].map((id) => tokens.textOf(id));
  return { session, loaded: { info, template: { source: template, bosToken, eosToken, addBos } } };
}

/** An adapter may pass the probe and still fail the engine, so what counts is llama.cpp's own report. */
async function start(
  options: Omit<LlamaOptions, 'useGpu'>,
  device: Device,
  wanted: LoadRequest['device'],
): Promise<{ llama: Llama; engine: Awaited<ReturnType<Llama['load']>>; device: Device }> {
  const useGpu = device.kind === 'webgpu';
  const llama = new Llama({ ...options, useGpu });
  let reason = 'llama.cpp put no layers on the WebGPU device.';
  try {
    const engine = await llama.load();
    if (!useGpu || engine.gpuLayers > 0) return { llama, engine, device };
    await llama.exit();
  } catch (error) {
    if (!useGpu || !(error instanceof ToolmaskError) || error.code === 'wasm-unavailable') throw error;
    reason = `The model did not load on WebGPU. ${error.message}`;
  }
  return start(options, fallBack(wanted, reason), wanted);
}

/** A hook that is not called would leave every turn unconstrained, without a word. */
async function proveHook(llama: Llama): Promise<void> {
  for await (const _ of llama.complete({ prompt: toPlaceholder({ stretch: 0, padding: 1 }), max_tokens: 1 }));
  const unproven = await llama.hook.unproven();
  if (unproven.length === 0) return;
  const advice = 'Serve the worker and the wasm from the same version of toolmask.';
  throw new ToolmaskError('engine-failed', `llama.cpp did not call these hooks: ${unproven.join(', ')}. ${advice}`);
}
