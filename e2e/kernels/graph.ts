// Computes single operations in llama.cpp's wasm, with toolmask's kernels or with its own.
import { KERNELS_ADDRESS } from '../../worker/kernels/install.js';
import { GGML_FUNCTIONS } from './functions.js';

export const F32 = 0;
export const F16 = 1;
export const I32 = 26;
const ARENA_BYTES = 2 ** 24;
const GUARD = { length: 256, byte: 0xff };

export function createGraphs(runtime) {
  const { heap, layout } = runtime;
  const P = layout.pointerSize;
  const arena = heap.allocate(ARENA_BYTES);
  const kernels = heap.int(KERNELS_ADDRESS);
  const dataField = (tensor) => tensor + (P === 8 ? 248 : 176);
  const dataOf = (tensor) => heap.pointer(dataField(tensor));

  function call(name, ...values) {
    const convert = { p: (value) => runtime.wide(value), L: BigInt, i: Number, f: Number };
    const converted = values.map((value, index) => convert[GGML_FUNCTIONS[name][index]](value));
    return Number(runtime.glue.wasmExports[name](...converted));
  }

  /** `build` gets a way to make tensors and a way to call an operation, and gives the node whose floats are wanted. */
  return function compute(build, length, { useKernels, threads = runtime.threads }): Promise<Float32Array> {
    return heap.scoped(async (allocate) => {
      heap.setInt(KERNELS_ADDRESS, useKernels ? kernels : 0);
      const params = allocate(3 * P);
      heap.setInt(params, ARENA_BYTES);
      heap.setInt(params + P, arena);
      const context = call('ggml_init', params);
      const tensor = (type, shape, { buffer }, name = '') => {
        const made = call('ggml_new_tensor_4d', context, type, ...[...shape, 1, 1, 1].slice(0, 4));
        heap.bytes(dataOf(made), buffer.byteLength).set(new Uint8Array(buffer));
        heap.bytes(dataField(made) + P, name.length).set(new TextEncoder().encode(name));
        return made;
      };
      const node = build(tensor, (name, ...values) => call(name, context, ...values));
      const result = heap.view(Float32Array, dataOf(node), length).fill(Number.NaN);

      const graph = call('ggml_new_graph_custom', context, 16, 0);
      call('ggml_build_forward_expand', graph, node);
      const plan = allocate(16 * P);
      call('__wrap_ggml_graph_plan', plan, graph, threads, 0);
      // Scratch memory starts as NaNs, so a kernel that reads what it has not written shows.
      const size = heap.int(plan);
      const scratch = heap.bytes(allocate(size + GUARD.length), size + GUARD.length).fill(GUARD.byte);
      heap.setInt(plan + P, scratch.byteOffset);
      const status = call('ggml_graph_compute', graph, plan);
      call('ggml_free', context);
      if (status !== 0) throw new Error(`The graph gave the status ${status}.`);
      if (scratch.subarray(size).some((byte) => byte !== GUARD.byte)) throw new Error('Scratch memory was overrun.');
      return result.slice();
    });
  };
}
