import { createRequire } from 'node:module';

interface Dawn {
  create(flags: string[]): GPU;
  readonly globals: object;
}

let found: { readonly gpu?: GPU } | undefined;

/** WebGPU from the `webgpu` package, which is Dawn, if the app has installed it. It is loaded when first asked for. */
export function findGpu(): GPU | undefined {
  found ??= { gpu: startDawn() };
  return found.gpu;
}

function startDawn(): GPU | undefined {
  const require = createRequire(import.meta.url);
  let dawn: Dawn;
  try {
    dawn = require(process.env.TOOLMASK_WEBGPU || 'webgpu');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'MODULE_NOT_FOUND') return undefined;
    throw error;
  }
  Object.assign(globalThis, dawn.globals);
  // Dawn offers NVIDIA's half floats on Vulkan only when asked.
  return dawn.create(['enable-dawn-features=vulkan_enable_f16_on_nvidia']);
}
