import { launchOptions } from '../scripts/browser.js';
import { expect, test, VALID_TIDE } from './engine/fixtures.js';
import { mockThreads, onCue, WITHOUT_JSPI } from './engine/threads.js';

const browserPath = process.env.WEBGPU_CHROMIUM_PATH || undefined;
test.use({ launchOptions: launchOptions(browserPath) });

test.beforeEach(async ({ page }) => {
  const usable = await page.evaluate(async () => (await navigator.gpu?.requestAdapter())?.features.has('shader-f16'));
  test.skip(
    !usable && !browserPath,
    'This browser has no WebGPU adapter with shader-f16. Set WEBGPU_CHROMIUM_PATH to one that has.',
  );
});

for (const build of ['default', 'compat']) {
  test(`the ${build} build makes a masked call with its layers on WebGPU`, async ({ page, site, smallModelUrl }) => {
    if (build === 'compat') mockThreads(site, { worker: WITHOUT_JSPI });
    const result = await page.evaluate(async (url) => {
      const model = await window.toolmask.loadModel(url, { device: 'webgpu', contextSize: 256 });
      return { info: model.info, ...(await window.helpers.callTide(model)) };
    }, smallModelUrl);
    // llama.cpp counts the model's two blocks and its output layer.
    expect(result).toMatchObject({ info: { build, device: 'webgpu', gpuLayers: 3 }, inputs: VALID_TIDE });
    expect(result.info).not.toHaveProperty('deviceReason');
  });
}

test('a lost device fails running and queued requests, and a new load works', async ({ page, site, smallModelUrl }) => {
  mockThreads(site, {
    worker: `const lost = new Promise((resolve) => { ${onCue('lose', "resolve({ reason: 'unknown', message: 'reset' })")} });
      Object.defineProperty(GPUDevice.prototype, 'lost', { get: () => lost });`,
  });
  const result = await page.evaluate(async (url) => {
    const { loadModel, tool } = window.toolmask;
    const { cue, callTide } = window.helpers;
    const options = { device: 'webgpu', contextSize: 256 };
    const model = await loadModel(url, options);
    let runs = 0;
    let queued;
    const onToken = () => {
      if (runs === 0 || queued) return;
      queued = callTide(model);
      cue('lose');
    };
    const chat = model.chat({ tools: { moon: tool({ execute: () => ++runs }) } });
    const { status, error } = await chat.send('Moon?', { toolChoice: 'required', maxCalls: 1, onToken }).result;

    const phases = [];
    const again = await loadModel(url, { ...options, onProgress: ({ phase }) => phases.push(phase) });
    const { usage } = await again.chat().send('Hi', { maxTokens: 1 }).result;
    await again.dispose();
    return { status, code: error?.code, queued: (await queued).code, runs, phases, generated: usage.generatedTokens };
  }, smallModelUrl);
  expect(result).toMatchObject({ status: 'failed', code: 'device-lost', queued: 'device-lost', runs: 1, generated: 1 });
  expect(result.phases).not.toContain('download');
});
