import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Site } from '../support/site.js';

export const STOCK_WASM: string = createRequire(import.meta.url).resolve('@wllama/wllama/esm/wasm/wllama.wasm');

/** Serves stock wllama: a module that exports `loadStock`, and the wasm that it takes. */
export async function stockUrls(site: Site): Promise<{ module: string; wasm: string }> {
  return {
    module: await site.moduleUrl(join(import.meta.dirname, 'stock.ts')),
    wasm: site.fileUrl(STOCK_WASM),
  };
}
