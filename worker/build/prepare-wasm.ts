import type { Slots } from '../hook/protocol.js';
import { vectoriseQ8Dot } from './q8-kernel.js';
import { I32, WasmModule } from './wasm-module.js';

/**
 * Makes toolmask's copy of a wasm file, and finds the table slots that the hook takes over. llama.cpp already calls its
 * samplers through the table, but its tokeniser directly.
 */
export async function prepareWasm(original: Uint8Array): Promise<{ wasm: Uint8Array; slots: Slots }> {
  const module = new WasmModule(original);
  const { pointer } = module;
  const tokenizeParameters = [pointer, pointer, pointer, I32, I32];
  const tokenize = module.find('llama_vocab::impl::tokenize', tokenizeParameters);
  const slots = {
    apply: module.slotOf(module.find('llama_sampler_grammar_apply', [pointer, pointer])),
    accept: module.slotOf(module.find('llama_sampler_grammar_accept_impl', [pointer, I32])),
    tokenize: module.routeThroughTable(tokenize, tokenizeParameters.length),
  };
  await vectoriseQ8Dot(module);
  return { wasm: module.write(), slots };
}
