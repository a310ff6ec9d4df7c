import type { Remote } from 'comlink';
import type { LoadRequest, WorkerApi } from '../../worker/protocol.js';
import { ToolmaskError } from '../errors.js';
import { callbackError, whenAborted } from '../run/async/abort.js';
import { requestPersistence } from '../store/opfs/persist.js';
import { platform } from '../store/platform.js';
import { findAssets } from './assets.js';
import { Connection } from './connection.js';
import { type LoadOptions, type ModelSource, toSource } from './load-options.js';
import { workers } from './workers.js';

/** Starts a worker, has it load a model, and gives what `finish` makes of that. A load that fails ends the worker. */
export async function loadInWorker<Loaded extends { stored: boolean }, Result>(
  source: ModelSource,
  { onProgress, signal, assetsUrl, projector, ...settings }: LoadOptions,
  load: (remote: Remote<WorkerApi>, request: LoadRequest) => Promise<Loaded>,
  finish: (loaded: Loaded, connection: Connection) => Result | Promise<Result>,
): Promise<Result> {
  const carry = async (given: ModelSource, isProjector: boolean) =>
    workers.carry?.(toSource(given), isProjector) ?? toSource(given);
  const sources = {
    source: await carry(source, false),
    projector: projector === undefined ? undefined : await carry(projector, true),
  };
  const aborted = () => new ToolmaskError('aborted', 'Loading the model was aborted.', { cause: signal?.reason });
  if (signal?.aborted) throw aborted();

  const baseUrl = platform.baseUrl();
  const assets = findAssets(assetsUrl, baseUrl);
  const connection = new Connection(assets.worker);
  const stopListening = signal && whenAborted(signal, () => connection.close(aborted()));
  let mayBeWriting = false;
  connection.onProgress = (progress) => {
    mayBeWriting = progress.phase === 'resolve' || progress.phase === 'download';
    try {
      onProgress?.(progress);
    } catch (cause) {
      connection.close(callbackError('onProgress', cause));
    }
  };

  try {
    const request = { ...settings, ...sources, baseUrl, wasmUrls: assets.wasm };
    const loaded = await connection.call((remote) => load(remote, request));
    const result = await finish(loaded, connection);
    connection.closed.throwIfAborted();
    if (loaded.stored) requestPersistence();
    return result;
  } catch (error) {
    await connection.dispose();
    // The app may inspect or remove the model next, so the worker must have stopped writing to the store.
    if (mayBeWriting) await connection.ended();
    throw error;
  } finally {
    stopListening?.();
  }
}
