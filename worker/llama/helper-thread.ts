import { host } from '../host.js';
import { installKernels } from '../kernels/install.js';
import type { Glue } from './glue.js';

/** Runs the glue in one of Emscripten's further threads. It gets the wasm and the memory in its first message. */
export function startHelperThread(glue: Glue): void {
  function instantiateWasm(imports: WebAssembly.Imports, done: (...values: unknown[]) => void): void {
    const { wasmModule, wasmMemory } = insides();
    const instance = new WebAssembly.Instance(wasmModule, imports);
    installKernels(wasmModule, instance, wasmMemory);
    done(instance, wasmModule);
  }
  const insides = glue({ ...host.glueScope, Module: { instantiateWasm }, navigator: {} });
}
