// What a reply asks of WebGPU, through the public API.
import { quantise } from '../../scripts/models/quantise.js';
import { mockThreads, WITHOUT_JSPI } from '../engine/threads.js';
import { tinyModel } from '../support/tiny-model.js';
import { askWorker, expect, test } from './fixtures.js';
import {
  AS_FAST_HARDWARE,
  AS_NVIDIA,
  claiming,
  onReadBack,
  REPORTING,
  WITHOUT_SUBGROUPS,
  withBindingsOf,
} from './mocks.js';

const WORDS = (count) => 'a '.repeat(count);

async function load({ page, site, modelUrl: url }, mocks, contextSize = 1024) {
  mockThreads(site, { worker: mocks + REPORTING });
  const options = { device: 'webgpu', contextSize };
  return page.evaluateHandle(({ url, options }) => window.toolmask.loadModel(url, options), { url, options });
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
  for (const [name, { mocks = '', ...options }] of Object.entries({
    'plain attention': {},
    'a recurrent state, on Nvidia': { architecture: 'lfm2', mocks: AS_NVIDIA },
    'a sliding window, without subgroups': { architecture: 'gemma3', mocks: WITHOUT_SUBGROUPS },
  })) {
    test(`does little for a token, and compiles nothing after the load, with ${name}`, async ({ page, site }) => {
      const modelUrl = site.fileUrl(quantise(await tinyModel(options), 'Q8_0'));
      const model = await load({ page, site, modelUrl }, AS_FAST_HARDWARE + mocks);
      const { labels } = await askWorker(page);
      // Drafts and forced tokens give batches of many sizes, and attention's shaders depend on the context's length.
      await model.evaluate((model) => window.helpers.callTide(model));
      await countsOf(page, model, WORDS(600), 1);
      const count = await countsOf(page, model, WORDS(600), 10);
      expect(count('bind groups') + count('writes')).toBeLessThanOrEqual(10 * 40);
      expect(count('bind groups')).toBeLessThan(count('dispatches') / 10);
      expect(count('waits')).toBeLessThanOrEqual(10 * 2);
      // The first conversation has been parked, and now comes back.
      const { usage } = await model.evaluate((model) => window.helpers.callTide(model));
      expect(usage.cachedTokens).toBeGreaterThan(0);
      expect((await askWorker(page)).labels).toEqual(labels);
      // A cache that was laid out for flash attention, and then used without it, is copied at every step.
      expect(labels.filter((label) => label.startsWith('cpy_f16'))).toEqual([]);
    });
  }

  for (const [name, mocks] of Object.entries({
    'if bindings may start at any word': claiming('minStorageBufferOffsetAlignment', 4),
    'in the compat build, if buffers may have 4 GiB': WITHOUT_JSPI + claiming('maxBufferSize', 2 ** 32),
  })) {
    test(`makes six dispatches for a quantised layer, ${name}`, async ({ page, site }) => {
      const dispatchesOf = async (layers) => {
        const modelUrl = site.fileUrl(quantise(await tinyModel({ layers }), 'Q8_0'));
        const model = await load({ page, site, modelUrl }, AS_NVIDIA + mocks);
        const count = await countsOf(page, model, 'Hi', 1);
        await model.evaluate((model) => model.dispose());
        return count('dispatches');
      };
      expect((await dispatchesOf(3)) - (await dispatchesOf(2))).toBe(6);
    });
  }

  // The tiny model's 512 rows of logits take 4 MB, and its output layer 0.5 MB.
  for (const [what, bytes] of Object.entries({ '512 rows of them': 3 * 2 ** 20, 'their weights': 400_000 })) {
    test(`reads logits back, though ${what} would not fit in a binding`, async ({ page, site, modelUrl }) => {
      await countsOf(page, await load({ page, site, modelUrl }, withBindingsOf(bytes), 256), 'Hi', 1);
      expect((await askWorker(page)).readBack).toBeGreaterThan(2000);
    });
  }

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
