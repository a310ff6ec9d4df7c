import { BARRIER_EXPORT, KERNEL_SECTIONS, KERNELS_ADDRESS } from '../kernels/install.js';
import { compileKernels } from './compile-kernels.js';
import { join, leb } from './wasm-binary.js';
import type { WasmModule } from './wasm-module.js';

/** The two methods of the extension in `kernels.c`. */
const METHOD_COUNT = 2;
const OP = { end: 0x0b, i32Load: 0x28, i64Load: 0x29, i32Const: 0x41, i64Const: 0x42 } as const;

/**
 * Attaches the CPU kernels to wllama's wasm, for `installKernels` to find. ggml has one extension, which repacks weights
 * for x86 and Arm and never takes a node in wasm. The function that looks it up now gives the kernels in its place.
 */
export async function addKernels(module: WasmModule): Promise<void> {
  const { wide } = module;
  const lookUp = module.find('ggml::cpu::repack::extra_buffer_type::get_tensor_traits', 'pp:p');
  module.bodies[lookUp] = join([
    leb(0), // no locals
    [wide ? OP.i64Const : OP.i32Const, ...leb(KERNELS_ADDRESS)],
    [wide ? OP.i64Load : OP.i32Load, 0, 0, OP.end],
  ]);
  module.exportFunction(module.find('ggml_barrier', 'p:'), BARRIER_EXPORT);
  const tableBase = module.reserveSlots(METHOD_COUNT);
  module.attach(KERNEL_SECTIONS.plain, await compileKernels({ wide, tableBase, relaxed: false }));
  module.attach(KERNEL_SECTIONS.relaxed, await compileKernels({ wide, tableBase, relaxed: true }));
}
