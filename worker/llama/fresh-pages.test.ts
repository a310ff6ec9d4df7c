import { beforeAll, expect, test } from 'vitest';
import { randomModel } from '../../scripts/models/index.js';
import { LlamaContext } from './context.js';
import { hook } from './hooks.js';
import { restoreState, saveState } from './state.js';
import { loadInNode, startInNode } from './testing/in-node.js';

const MIB = 2 ** 20;
const CONTEXT = { size: 4096, batchSize: 8 };
const CACHE_BYTES = 448 * MIB;

let runtime;
let model;
beforeAll(async () => {
  runtime = await startInNode();
  model = await loadInNode(runtime, await randomModel({ vocabulary: 'sentencepiece', kv: 'realistic' }));
}, 120_000);

async function growthDuring(work) {
  const before = process.memoryUsage.rss();
  await work();
  return process.memoryUsage.rss() - before;
}

test("a new context's cache is all zeros, also where memory was used before, and the rest takes none", async () => {
  const { heap, layout } = runtime;
  heap.free(heap.allocate(new Uint8Array(64 * MIB).fill(0xff)));
  const buffers = [];
  const unhook = hook(runtime, 'allocate', (allocate, _, size) => {
    buffers.push({ address: allocate() >>> 0, size });
    return buffers.at(-1).address;
  });
  const growth = await growthDuring(() => LlamaContext.create(model, CONTEXT));
  unhook();

  const [{ address, size }] = buffers.sort((a, b) => b.size - a.size);
  expect([size, heap.pointer(address + layout.buffer.size)]).toEqual([CACHE_BYTES, size]);
  expect(growth).toBeLessThan(size / 2);
  const cache = heap.bytes(heap.pointer(address + layout.buffer.bytes), size);
  expect(Buffer.compare(cache, new Uint8Array(size))).toBe(0);
});

test('restoring a short state takes no memory for the rest of the cache', async () => {
  const context = await LlamaContext.create(model, CONTEXT);
  await context.decode([5, 6, 7], 0, { outputs: 0 });
  const state = await saveState(context);
  const growth = await growthDuring(async () => expect(await restoreState(context, state)).toBe(true));
  expect(growth).toBeLessThan(CACHE_BYTES / 4);
});
