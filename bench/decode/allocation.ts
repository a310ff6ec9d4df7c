// Measures what the sampler's `apply` allocates, on the real engine thread, entered through wasm as llama.cpp does.
import { chromium } from '@playwright/test';
import { mockThreads } from '../../e2e/engine/threads.js';
import { startSite } from '../../e2e/support/site.js';
import { launchOptions } from '../../scripts/browser.js';
import { randomModel } from '../../scripts/models/index.js';

/** The bytes that one call allocated, for each call of a turn. */
export interface Allocations {
  readonly pick: number[];
  readonly wholeMask: number[];
  /** The same measurement of a function that does allocate, to show that it can fail. */
  readonly control: number[];
}

/**
 * `apply` is the first function that the hook imports into a wasm module. Each real call is repeated through that
 * module, which changes nothing, between two readings of the young generation's size.
 */
const METER = `
  const channel = new BroadcastChannel('allocations');
  const used = () => getV8Statistics().new_space_live_bytes;
  function bytesPerCall(run, calls) {
    const grown = (count) => {
      const before = used();
      for (let call = 0; call < count; call++) run();
      return used() - before;
    };
    // A collection shrinks the space, so such a reading is taken again.
    const settled = (count) => { for (;;) { const bytes = grown(count); if (bytes >= 0) return bytes; } };
    const least = (count) => Math.min(settled(count), settled(count));
    return (least(calls) - least(0)) / calls;
  }
  let memory, shim, repeating = false;
  WebAssembly.Memory = new Proxy(WebAssembly.Memory, { construct: (Native, values) => (memory = new Native(...values)) });
  WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
    construct(Native, [module, imports]) {
      if (shim || !imports?.f) return new Native(module, imports);
      const apply = imports.f.f;
      function meter(sampler, array) {
        const values = [BigInt(sampler * 4), BigInt(array * 4)];
        const isPick = new Int32Array(memory.buffer)[array + 2] === 1;
        repeating = true;
        const bytes = bytesPerCall(() => shim.exports.f(values[0], values[1]), isPick ? 200 : 5);
        repeating = false;
        channel.postMessage([isPick ? 'pick' : 'wholeMask', bytes]);
        channel.postMessage(['control', bytesPerCall(() => (self.kept = { array }), 200)]);
      }
      const f = (sampler, array) => (repeating ? apply(sampler, array) : meter(sampler, array));
      return (shim = new Native(module, { f: { f } }));
    },
  });`;

export async function measureAllocations(): Promise<Allocations> {
  const options = launchOptions();
  const browser = await chromium.launch({
    ...options,
    args: [...(options.args ?? []), '--js-flags=--expose-statistics'],
  });
  const site = await startSite({ isolated: false });
  try {
    mockThreads(site, { engine: METER });
    const page = await browser.newPage();
    await page.goto(site.url);
    return await page.evaluate(
      async (url) => {
        const model = await window.toolmask.loadModel(url, { device: 'cpu' });
        const { z } = window;
        const schema = z.object({
          title: z.string().min(40).max(80),
          day: z.iso.date(),
          stops: z.array(z.object({ unit: z.enum(['km', 'miles']), length: z.int().min(1).max(500) })).length(3),
        });
        for (let seed = 0; seed < 3; seed++)
          await model.generateObject({ schema, prompt: 'Go.', thinking: false, seed });

        const allocations: Allocations = { pick: [], wholeMask: [], control: [] };
        const channel = new BroadcastChannel('allocations');
        channel.onmessage = ({ data: [kind, bytes] }) => allocations[kind as keyof Allocations].push(bytes);
        await model.generateObject({ schema, prompt: 'Go.', thinking: false, seed: 3 });
        return allocations;
      },
      site.fileUrl(await randomModel()),
    );
  } finally {
    await browser.close();
    await site.close();
  }
}
