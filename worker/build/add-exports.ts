import { exportName, FUNCTIONS, type FunctionName } from '../llama/abi.js';
import type { WasmModule } from './wasm-module.js';

/** Exports the functions of llama.cpp that the worker calls. */
export function addExports(module: WasmModule): void {
  for (const [key, [name, signature]] of Object.entries(FUNCTIONS)) {
    module.exportFunction(module.find(name, signature), exportName(key as FunctionName));
  }
}
