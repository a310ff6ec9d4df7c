import { randomModel } from '../../scripts/models/index.js';
import { VALID_TIDE } from '../engine/fixtures.js';
import { randomProjector } from '../engine/projector.js';
import { mockThreads, onCue, WITHOUT_JSPI } from '../engine/threads.js';
import { SMALL } from '../support/tiny-model.js';
import { askWorker, expect, inWorker, test } from './fixtures.js';
import { AS_FAST_HARDWARE, AS_HARDWARE, NOISY_GPU, onReadBack, REPORTING } from './mocks.js';

test.describe('WebGPU', { tag: '@slow' }, () => {
  for (const build of ['default', 'compat']) {
    test(`the ${build} build makes a masked call with its layers on WebGPU`, async ({ page, site, modelUrl }) => {
      if (build === 'compat') mockThreads(site, { worker: WITHOUT_JSPI });
      const result = await page.evaluate(async (url) => {
        const model = await window.toolmask.loadModel(url, { device: 'webgpu', contextSize: 256 });
        return { info: model.info, ...(await window.helpers.callTide(model)) };
      }, modelUrl);
      // llama.cpp counts the model's two blocks and its output layer.
      expect(result).toMatchObject({ info: { build, device: 'webgpu', gpuLayers: 3 }, inputs: VALID_TIDE });
      expect(result.info).not.toHaveProperty('deviceReason');
    });
  }

  test('a lost device fails running and queued requests, and a new load works', async ({ page, site, modelUrl }) => {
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
      const { status, error } = await chat.send('Moon?', { toolChoice: 'required', maxCalls: 1, seed: 1, onToken })
        .result;

      const phases = [];
      const again = await loadModel(url, { ...options, onProgress: ({ phase }) => phases.push(phase) });
      const { usage } = await again.chat().send('Hi', { maxTokens: 1 }).result;
      await again.dispose();
      return { status, code: error?.code, queued: (await queued).code, runs, phases, generated: usage.generatedTokens };
    }, modelUrl);
    expect(result).toMatchObject({
      status: 'failed',
      code: 'device-lost',
      queued: 'device-lost',
      runs: 1,
      generated: 1,
    });
    expect(result.phases).not.toContain('download');
  });

  // Dawn in Node would wait for ever for its own report to end.
  test('a device that reports an error is destroyed only after the report', async ({ page, site, modelUrl }) => {
    mockThreads(site, {
      worker: `let moment = 'before';
      Object.defineProperty(GPUDevice.prototype, 'onuncapturederror', { set(report) {
        this.destroy = () => console.log('destroyed', moment);
        ${onCue('fail', "{ moment = 'during'; report({ error: { message: 'bad' } }); moment = 'after'; }")}
      } });`,
    });
    const lines = [];
    page.on('console', (message) => lines.push(message.text()));
    await page.evaluate(async (url) => {
      window.model = await window.toolmask.loadModel(url, { device: 'webgpu', contextSize: 256 });
      window.helpers.cue('fail');
    }, modelUrl);
    await expect.poll(() => page.evaluate(() => window.model.closed.reason?.code)).toBe('device-lost');
    expect(lines).toEqual(['destroyed after']);
  });

  test.describe('with threads', () => {
    test.use({ isolated: true });

    test('a GPU that computes noise never runs a tool', async ({ page, site, modelUrl }) => {
      mockThreads(site, { worker: AS_HARDWARE + NOISY_GPU });
      const result = await page.evaluate(async (url) => {
        const { loadModel } = window.toolmask;
        const demanded = await window.helpers.failureOf(loadModel(url, { device: 'webgpu' }));
        const model = await loadModel(url, { contextSize: 256 });
        const call = await window.helpers.callTide(model);
        await model.dispose();
        return { demanded, info: model.info, ...call };
      }, modelUrl);
      expect(result).toMatchObject({
        demanded: { code: 'webgpu-unavailable', message: expect.stringContaining('computes wrongly') },
        info: { device: 'cpu', gpuLayers: 0, deviceReason: expect.stringContaining('computes wrongly') },
        inputs: VALID_TIDE,
      });
      await expect.poll(() => page.workers().length).toBe(0);
    });
  });

  test('a model that is too large for the CPU is checked by a small one', async ({ page, site, modelUrl }) => {
    expect(await inWorker({ page, site }, 'probe', modelUrl)).toBeUndefined();
    expect(await inWorker({ page, site }, 'probe', modelUrl, { mocks: NOISY_GPU })).toContain('computes wrongly');
  });

  test("'auto' takes the CPU where that is faster, and remembers it", async ({ page, site, modelUrl }) => {
    // Each read-back takes a second, by the clock.
    const slow = `let delay = 0; performance.now = () => delay + Date.now(); ${onReadBack('delay += 1000;')}`;
    mockThreads(site, { worker: AS_HARDWARE + slow + REPORTING });
    const load = async (options = {}) => {
      const model = await page.evaluateHandle(
        ({ url, options }) => window.toolmask.loadModel(url, { contextSize: 256, ...options }),
        { url: modelUrl, options },
      );
      const { dispatches } = await askWorker(page);
      return { triedGpu: dispatches > 0, ...(await model.evaluate((model) => model.dispose().then(() => model.info))) };
    };
    const onCpu = { device: 'cpu', deviceReason: expect.stringContaining('times as fast as the GPU') };
    expect(await load()).toMatchObject({ ...onCpu, triedGpu: true });
    expect(await load()).toMatchObject({ ...onCpu, triedGpu: false });
    expect(await load({ device: 'webgpu' })).toMatchObject({ device: 'webgpu' });

    await page.evaluate(async () => {
      const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle('toolmask-devices');
      for await (const file of folder.values()) {
        const text = await (await file.getFile()).text();
        const writable = await file.createWritable();
        await writable.write(text.replace('"version":1', '"version":2'));
        await writable.close();
      }
    });
    expect(await load()).toMatchObject({ ...onCpu, triedGpu: true });
  });

  test("'auto' takes a GPU that is right, where a hybrid model's cache and images work as on the CPU", async ({
    page,
    site,
  }) => {
    mockThreads(site, { worker: AS_FAST_HARDWARE });
    const url = site.fileUrl(await randomModel({ ...SMALL, architecture: 'lfm2', quantised: true }));
    const { device, first, again } = await page.evaluate(
      async ({ url, projector }) => {
        const { generate, rawTurn, picture } = window.helpers;
        const model = await window.toolmask.loadModel(url, { contextSize: 256, projector });
        const turn = { ...rawTurn(model, 'Look: <__media__><|im_end|>Well?'), images: [picture(1)] };
        const options = { temperature: 0, maxTokens: 3 };
        const first = await generate(model, turn, options);
        await generate(model, rawTurn(model, 'Something else'), { maxTokens: 1 });
        return { device: model.info.device, first, again: await generate(model, turn, options) };
      },
      { url, projector: site.fileUrl(await randomProjector()) },
    );
    expect(device).toBe('webgpu');
    expect(again.tokens).toEqual(first.tokens);
    expect(again.usage.cachedTokens).toBeGreaterThanOrEqual(first.usage.promptTokens - 3);
  });
});
