import { ToolmaskError } from '../errors.js';
import { parseTemplate } from '../formats/parse-template.js';
import { checkOptions } from '../options.js';
import { createModel, type Model } from '../run/model.js';
import { callbackError, whenAborted } from '../run/stopping.js';
import { checkBrowser } from '../store/browser-support.js';
import { requestPersistence } from '../store/persist.js';
import { findAssets } from './assets.js';
import { Connection } from './connection.js';
import { LOAD_RULES, type LoadOptions, type ModelSource, toSource } from './load-options.js';
import { createWorkerEngine, pageUrl } from './worker-engine.js';

/** Loads a model in a worker of its own. A download is stored, so that later loads need no network. */
export async function loadModel(source: ModelSource, options?: LoadOptions): Promise<Model> {
  if (typeof Worker === 'undefined' || typeof location === 'undefined') {
    throw new ToolmaskError(
      'unsupported-environment',
      '`loadModel` needs a browser. Call it from code that runs there.',
    );
  }
  checkBrowser();
  const { onProgress, signal, assetsUrl, projector, ...settings } = checkOptions(options, LOAD_RULES);
  const sources = { source: toSource(source), projector: projector === undefined ? undefined : toSource(projector) };
  // A bad replacement fails here, before any download.
  if (settings.template !== undefined) parseTemplate(settings.template, {});
  const aborted = () => new ToolmaskError('aborted', 'Loading the model was aborted.', { cause: signal?.reason });
  if (signal?.aborted) throw aborted();

  const baseUrl = pageUrl();
  const assets = findAssets(assetsUrl, baseUrl);
  const connection = new Connection(assets.worker);
  const stopListening = signal && whenAborted(signal, () => connection.close(aborted()));
  connection.onEvent = (event) => {
    try {
      if (event.event === 'progress') onProgress?.(event.progress);
    } catch (cause) {
      connection.close(callbackError('onProgress', cause));
    }
  };
  const dispose = async (): Promise<void> =>
    connection.close(new ToolmaskError('disposed', 'The model was disposed of. Load it again to use it.'));

  try {
    const request = { ...settings, ...sources, baseUrl, wasmUrls: assets.wasm };
    const { info, template } = await connection.call((remote) => remote.load(request));
    connection.closed.throwIfAborted();
    if (info.stored) requestPersistence();
    const engine = createWorkerEngine(connection, info.contextSize);
    const { source: templateSource, ...tokens } = template;
    return createModel({ engine, template: parseTemplate(templateSource, tokens), info, dispose });
  } catch (error) {
    await dispose();
    throw error;
  } finally {
    stopListening?.();
  }
}
