import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { STOCK_WASM } from '../../e2e/engine/stock-urls.js';
import { CACHE } from '../../scripts/paths.js';
import { vectoriseQ8Dot } from '../../worker/build/q8-kernel.js';
import { WasmModule } from '../../worker/build/wasm-module.js';

/** Stock wllama's wasm with toolmask's Q8_0 kernel and no other change. It gives the same answers, sooner. */
export async function fastStockWasm(): Promise<string> {
  const module = new WasmModule(await readFile(STOCK_WASM));
  await vectoriseQ8Dot(module);
  const path = join(CACHE, 'fast-stock.wasm');
  await mkdir(CACHE, { recursive: true });
  await writeFile(path, module.write());
  return path;
}
