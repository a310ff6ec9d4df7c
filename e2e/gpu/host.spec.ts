// What a reply asks of WebGPU, through the public API.
import { mockThreads } from '../engine/threads.js';
import { askWorker, expect, test } from './fixtures.js';
import { AS_FAST_HARDWARE, AS_NVIDIA, onReadBack, REPORTING, WITHOUT_SUBGROUPS } from './mocks.js';

const WORDS = (count) => 'a '.repeat(count);

async function load({ page, site, modelUrl }, mocks) {
  mockThreads(site, { worker: mocks + REPORTING });
  return page.evaluateHandle((url) => window.toolmask.loadModel(url, { device: 'webgpu' }), modelUrl);
}

/** What the worker asks of WebGPU while the model writes `maxTokens` after this prompt. */
async function countsOf(page, model, prompt, maxTokens) {
  const before = await askWorker(page);
  const { usage } = await model.evaluate(
    (model, { prompt, maxTokens }) => {
      const { generate, rawTurn } = window.helpers;
      return generate(model, rawTurn(model, prompt), { maxTokens, seed: 1 });
    },
    { prompt, maxTokens },
  );
  expect(usage.generatedTokens).toBe(maxTokens);
  const after = await askWorker(page);
  return (kind) => after[kind] - before[kind];
}

test.describe('the host', { tag: '@slow' }, () => {
  for (const [name, mocks] of Object.entries({
    '': '',
    ', on Nvidia': AS_NVIDIA,
    ', without subgroups': WITHOUT_SUBGROUPS,
  })) {
    test(`does little for a token, and compiles nothing after the load${name}`, async ({ page, site, modelUrl }) => {
      const model = await load({ page, site, modelUrl }, AS_FAST_HARDWARE + mocks);
      const { labels } = await askWorker(page);
      // Drafts and forced tokens give batches of many sizes, and attention's shaders depend on the context's length.
      await model.evaluate((model) => window.helpers.callTide(model));
      await countsOf(page, model, WORDS(600), 1);
      const count = await countsOf(page, model, WORDS(600), 10);
      expect(count('bind groups') + count('writes')).toBeLessThanOrEqual(10 * 40);
      expect(count('bind groups')).toBeLessThan(count('dispatches') / 10);
      expect(count('waits')).toBeLessThanOrEqual(10 * 2);
      expect((await askWorker(page)).labels).toEqual(labels);
      // A cache that was laid out for flash attention, and then used without it, is copied at every step.
      expect(labels.filter((label) => label.startsWith('cpy_f16'))).toEqual([]);
    });
  }

  test('reads logits back, though 512 rows of them would not fit in a binding', async ({ page, site, modelUrl }) => {
    const limit = `Object.defineProperty(GPUSupportedLimits.prototype, 'maxStorageBufferBindingSize', { value: 3 * 2 ** 20 });`;
    await countsOf(page, await load({ page, site, modelUrl }, limit), 'Hi', 1);
    expect((await askWorker(page)).readBack).toBeGreaterThan(2000);
  });

  test('gives a slow GPU small batches', async ({ page, site, modelUrl }) => {
    const slow = `let clock = 0; performance.now = () => clock; ${onReadBack('clock += 5000;')}`;
    const count = await countsOf(page, await load({ page, site, modelUrl }, slow), WORDS(200), 1);
    expect(count('waits')).toBe(Math.ceil(200 / 32));
  });

  test('never asks for subgroup matrices, whose shaders sum in half precision', async ({ page, site, modelUrl }) => {
    const claim = `{ const { has } = GPUSupportedFeatures.prototype;
      GPUSupportedFeatures.prototype.has = function (name) { return /subgroup-matrix/.test(name) || has.call(this, name); }; }`;
    await load({ page, site, modelUrl }, claim);
    const { features, labels } = await askWorker(page);
    expect(new Set(features)).toEqual(new Set(['shader-f16', 'subgroups']));
    expect(labels).toContainEqual(expect.stringContaining('reg_tile'));
  });
});
