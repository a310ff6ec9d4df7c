import { checkOptions } from '../options.js';
import type { Model } from '../run/model.js';
import { checkPage, fetchPart } from './begin-load.js';
import { LOAD_RULES, type LoadOptions, type ModelSource } from './load-options.js';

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
  // The worker's part is small and starts the load. The other is most of the library, and comes meanwhile.
  const starting = fetchPart(import('./load-in-worker.js'), checked.signal);
  const fetching = fetchPart(import('./worker-model.js'));
  const { loadInWorker } = await starting;
  return loadInWorker(
    source,
    checked,
    async (remote, request) => {
      // The app's own template is parsed first, so that a mistake in it shows before any download.
      if (checked.template !== undefined) (await fetching).parseTemplate(checked.template);
      return (await Promise.all([remote.load(request), fetching]))[0];
    },
    async (loaded, connection) => (await fetching).createWorkerModel(loaded, connection),
  );
}
