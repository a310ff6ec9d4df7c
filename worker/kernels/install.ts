/** The kernels are two small modules that ride in custom sections of llama.cpp's wasm file. */
export const KERNEL_SECTIONS = { plain: 'toolmask.kernels', relaxed: 'toolmask.kernels.relaxed' } as const;
export const BARRIER_EXPORT = 'ggml_barrier';
/** The kernels' few words of data lie below Emscripten's, which starts at 1,024. */
export const KERNELS_ADDRESS = 64;

/**
 * Links the CPU kernels into an instance of llama.cpp, with relaxed SIMD if the browser has it. Each thread has an
 * instance and a function table of its own, so each must call this before it computes.
 */
export function installKernels(
  module: WebAssembly.Module,
  { exports }: WebAssembly.Instance,
  memory: WebAssembly.Memory,
): void {
  const [relaxed] = WebAssembly.Module.customSections(module, KERNEL_SECTIONS.relaxed);
  const [plain] = WebAssembly.Module.customSections(module, KERNEL_SECTIONS.plain);
  const kernels = new WebAssembly.Module(WebAssembly.validate(relaxed) ? relaxed : plain);
  // The compat build's exports have minified names.
  const table = Object.values(exports).find((each) => each instanceof WebAssembly.Table) as WebAssembly.Table;
  const env = { memory, __indirect_function_table: table, [BARRIER_EXPORT]: exports[BARRIER_EXPORT] };
  // The new instance puts its own functions in the table and its own data in the memory.
  new WebAssembly.Instance(kernels, { env });
}
