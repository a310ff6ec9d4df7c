import { addExports } from './add-exports.js';
import { addKernels } from './add-kernels.js';
import { WasmModule } from './wasm-module.js';

/** Makes toolmask's copy of one of wllama's wasm files. */
export async function prepareWasm(original: Uint8Array): Promise<Uint8Array> {
  const module = new WasmModule(original);
  addExports(module);
  await addKernels(module);
  return module.write();
}
