/**
 * llama.cpp zeroes a context's whole cache when it makes one, and again whenever it restores a state. That takes longer
 * than to read the weights, and makes the system give it memory that a short chat never uses.
 */
import { hook } from './hooks.js';
import type { Runtime } from './runtime.js';

/** What the wasm memory has just grown by is zero already, and is left untouched while `create` runs. */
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

/** A state overwrites the cells that it uses. The others are masked, as are those of any tokens that were dropped. */
export function withoutZeroing<T>(runtime: Runtime, restore: () => Promise<T>): Promise<T> {
  const unhook = hook(runtime, 'clear', () => 0);
  return restore().finally(unhook);
}
