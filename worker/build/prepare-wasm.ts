import { addExports } from './add-exports.js';
import { vectoriseQ8Dot } from './q8-kernel.js';
import { WasmModule } from './wasm-module.js';

/** Makes toolmask's copy of one of wllama's wasm files. */
export async function prepareWasm(original: Uint8Array): Promise<Uint8Array> {
  const module = new WasmModule(original);
  addExports(module);
  await vectoriseQ8Dot(module);
  return module.write();
}
