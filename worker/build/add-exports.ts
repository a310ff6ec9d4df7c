import { exportName, FUNCTIONS, type FunctionName } from '../llama/abi.js';
import { I32, type WasmModule } from './wasm-module.js';

/** Exports the functions of llama.cpp that the worker calls. */
export function addExports(module: WasmModule): void {
  const typesOf = (letters: string): number[] => [...letters].map((letter) => (letter === 'p' ? module.pointer : I32));
  for (const [key, [name, signature]] of Object.entries(FUNCTIONS)) {
    const [parameters, results] = signature.split(':').map(typesOf);
    module.exportFunction(module.find(name, parameters, results), exportName(key as FunctionName));
  }
}
