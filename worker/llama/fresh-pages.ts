import { hook } from './hooks.js';
import type { Runtime } from './runtime.js';

/**
 * llama.cpp zeroes a new context's whole cache, which takes longer than to read the weights, and makes the system give
 * it memory that a short chat never uses. What the wasm memory has just grown by is zero already, and is left untouched
 * while `create` runs.
 */
export async function sparingFreshPages<T>(runtime: Runtime, create: () => Promise<T>): Promise<T> {
  const { heap, layout } = runtime;
  /** For each new buffer, where the memory ended before it was allocated. */
  const formerEnds = new Map<number, number>();
  const unhooks = [
    hook(runtime, 'allocate', (allocate) => {
      const end = heap.words().byteLength;
      const buffer = allocate() >>> 0;
      formerEnds.set(buffer, end);
      return buffer;
    }),
    hook(runtime, 'clear', (clear, buffer, value) => {
      const end = formerEnds.get(buffer);
      formerEnds.delete(buffer);
      if (end === undefined || value !== 0) return clear();
      const start = heap.pointer(buffer + layout.buffer.bytes);
      if (start < end) heap.bytes(start, Math.min(heap.pointer(buffer + layout.buffer.size), end - start)).fill(0);
      return 0;
    }),
  ];
  try {
    return await create();
  } finally {
    for (const unhook of unhooks) unhook();
  }
}
