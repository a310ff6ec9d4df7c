import { parseTemplate } from '../formats/parse-template.js';
import { checkOptions } from '../options.js';
import { createModel, type Model } from '../run/model.js';
import { checkPage, loadInWorker } from './load-in-worker.js';
import { LOAD_RULES, type LoadOptions, type ModelSource } from './load-options.js';
import { createWorkerEngine } from './worker-engine.js';

/**
 * Loads a model in a worker of its own. A download is stored, so that later loads need no network.
 *
 * @example
 * const model = await loadModel('ibm-granite/granite-4.0-350m-GGUF:Q8_0', {
 *   onProgress: ({ loaded, total }) => console.log(`${loaded} of ${total} bytes`),
 * });
 */
export async function loadModel(source: ModelSource, options?: LoadOptions): Promise<Model> {
  checkPage('loadModel');
  const checked = checkOptions(options, LOAD_RULES);
  // The app's own template is parsed now, so that a mistake in it shows before any download.
  if (checked.template !== undefined) parseTemplate(checked.template, {});
  return loadInWorker(
    source,
    checked,
    (remote, request) => remote.load(request),
    ({ template: { source: templateSource, ...tokens }, ...info }, connection) => {
      const model = createModel({
        engine: createWorkerEngine(connection, info.contextSize),
        template: parseTemplate(templateSource, tokens),
        info,
        dispose: connection.dispose,
      });
      connection.onEvent = (event) => {
        if (event.event !== 'moved') return;
        const { template: _, ...moved } = event.loaded;
        Object.assign(model, { info: { ...model.info, ...moved } });
      };
      return model;
    },
  );
}
