import { HOOKS } from '../llama/abi.js';
import { mismatch, type WasmModule } from './wasm-module.js';

/** Makes sure that each function which the worker replaces is in the slot where it looks for it. */
export function checkHooks(module: WasmModule): void {
  for (const hook of Object.values(HOOKS)) {
    const slot = module.slotOf(module.find(hook.name, hook.signature));
    if (slot !== hook[module.wide ? 'default' : 'compat']) throw mismatch(`${hook.name} in its slot, but in ${slot}`);
  }
}
