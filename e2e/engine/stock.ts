/** For the page: wllama as it comes, to compare with. */
import { type LoadModelParams, Wllama } from '@wllama/wllama';

export async function loadStock(modelUrl: string, wasmUrl: string, parameters: LoadModelParams): Promise<Wllama> {
  const quiet = (): void => {};
  const logger = { debug: quiet, log: quiet, warn: quiet, error: quiet };
  const wllama = new Wllama({ default: wasmUrl }, { logger });
  await wllama.loadModel([await (await fetch(modelUrl)).blob()], parameters);
  return wllama;
}
