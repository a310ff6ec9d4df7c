/** All that a loaded model needs, which is most of the library. `loadModel` fetches it while the model loads. */
import type { Loaded } from '../../worker/protocol.js';
import { parseTemplate } from '../formats/parse-template.js';
import { createModel, type Model } from '../run/model.js';
import type { Connection } from './connection.js';
import { pause, warmUp } from './warm-up.js';
import { createWorkerEngine } from './worker-engine.js';

export { parseTemplate };

const warm = warmUp();

export async function createWorkerModel(
  { template: { source, ...tokens }, ...info }: Loaded,
  connection: Connection,
): Promise<Model> {
  await warm;
  const model = createModel({
    engine: createWorkerEngine(connection, info.contextSize),
    template: parseTemplate(source, tokens),
    info,
    dispose: connection.dispose,
  });
  connection.moved.then(({ template: _, ...moved }) => Object.assign(model, { info: { ...model.info, ...moved } }));
  // A request that waits for the model is planned in a task of its own.
  await pause();
  return model;
}
