/** For the page: wllama as it comes, to compare with. */
import { type LoadModelParams, Wllama } from '@wllama/wllama';

/** A vision model is a list of its file and its projector. */
export async function loadStock(
  modelUrl: string | string[],
  wasmUrl: string,
  parameters: LoadModelParams,
): Promise<Wllama> {
  const quiet = (): void => {};
  const logger = { debug: quiet, log: quiet, warn: quiet, error: quiet };
  const wllama = new Wllama({ default: wasmUrl }, { logger });
  await wllama.loadModel(
    await Promise.all([modelUrl].flat().map(async (url) => (await fetch(url)).blob())),
    parameters,
  );
  return wllama;
}
