import { expect, test } from 'vitest';
import { randomModel } from '../../scripts/models/index.js';
import { LlamaContext } from './context.js';
import { hook } from './hooks.js';
import { loadInNode, startInNode } from './testing/in-node.js';

const MIB = 2 ** 20;

test("a new context's cache is all zeros, also where memory was used before, and the rest takes none", async () => {
  const runtime = await startInNode();
  const { heap, layout } = runtime;
  const model = await loadInNode(runtime, await randomModel({ vocabulary: 'sentencepiece', kv: 'realistic' }));
  heap.free(heap.allocate(new Uint8Array(64 * MIB).fill(0xff)));
  const buffers = [];
  hook(runtime, 'allocate', (allocate, _, size) => {
    buffers.push({ address: allocate() >>> 0, size });
    return buffers.at(-1).address;
  });

  const before = process.memoryUsage.rss();
  await LlamaContext.create(model, { size: 4096, batchSize: 8 });
  const growth = process.memoryUsage.rss() - before;

  const [{ address, size }] = buffers.sort((a, b) => b.size - a.size);
  expect([size, heap.pointer(address + layout.buffer.size)]).toEqual([448 * MIB, size]);
  expect(growth).toBeLessThan(size / 2);
  const cache = heap.bytes(heap.pointer(address + layout.buffer.bytes), size);
  expect(Buffer.compare(cache, new Uint8Array(size))).toBe(0);
});
