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
  acceptSharedMemory(GPUQueue.prototype);
  // Dawn offers NVIDIA's half floats on Vulkan only when asked.
  return dawn.create(['enable-dawn-features=vulkan_enable_f16_on_nvidia']);
}

/** llama.cpp writes to the GPU from the wasm's shared memory, which browsers take and Dawn's binding refuses. */
function acceptSharedMemory(queue: GPUQueue): void {
  const { writeBuffer } = queue;
  queue.writeBuffer = function (buffer, offset, data, ...range) {
    const isShared = data instanceof Uint8Array && data.buffer instanceof SharedArrayBuffer;
    return writeBuffer.call(this, buffer, offset, isShared ? data.slice() : (data as BufferSource), ...range);
  };
}
