import { addExports } from './add-exports.js';
import { addKernels } from './add-kernels.js';
import { checkHooks } from './check-hooks.js';
import { editShaders } from './edit-shaders.js';
import { SHADER_EDITS } from './shader-edits.js';
import { WasmModule } from './wasm-module.js';

/** Makes toolmask's copy of one of wllama's wasm files. */
export async function prepareWasm(original: Uint8Array, shaderEdits = SHADER_EDITS): Promise<Uint8Array> {
  const module = new WasmModule(editShaders(original, shaderEdits));
  checkHooks(module);
  addExports(module);
  await addKernels(module);
  return module.write();
}
