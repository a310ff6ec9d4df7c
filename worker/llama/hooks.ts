/** Puts JavaScript in the place of a function that llama.cpp calls through its function table. */
import { HOOKS } from './abi.js';
import type { WasmFunction } from './glue.js';
import type { Runtime } from './runtime.js';
import { imported, moduleOf, nameOf, sized, typeOf } from './small-wasm.js';

/** `original` calls llama.cpp's own function with the same arguments. Neither may suspend. */
type Hook = (original: () => number, ...pointers: number[]) => number;

/** Gives a function that puts the original back. Only the calling thread is affected. */
export function hook(runtime: Runtime, name: keyof typeof HOOKS, replacement: Hook): () => void {
  const { wasmTable } = runtime.glue;
  const slot = runtime.wide(HOOKS[name][runtime.build]);
  const original = wasmTable.get(slot);
  const call: WasmFunction = (...values) => {
    const result = replacement(() => Number(original(...values)), ...values.map((value) => Number(value) >>> 0));
    return HOOKS[name].signature.endsWith(':p') ? runtime.wide(result) : result;
  };
  const module = passThrough(HOOKS[name].signature, runtime.layout.pointerSize);
  wasmTable.set(slot, new WebAssembly.Instance(module, { js: { call } }).exports.call as WasmFunction);
  return () => wasmTable.set(slot, original);
}

/** A table takes only wasm functions. An import that is exported again is one. */
function passThrough(signature: string, pointerSize: number): WebAssembly.Module {
  return moduleOf(
    [1, ...sized(1, ...typeOf(signature, pointerSize))],
    [2, ...sized(1, ...imported('call'))],
    [7, ...sized(1, ...nameOf('call'), 0, 0)],
  );
}
