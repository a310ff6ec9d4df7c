// Under `device: 'auto'`, a GPU that fails after the load hands its work to the CPU.
import { mockThreads, onCue } from '../engine/threads.js';
import { tinyModel } from '../support/tiny-model.js';
import { expect, test } from './fixtures.js';
import { AS_FAST_HARDWARE, onReadBack } from './mocks.js';

const LOSABLE = `const lost = new Promise((resolve) => { self.lose = () => resolve({ reason: 'unknown', message: 'reset' }); });
  Object.defineProperty(GPUDevice.prototype, 'lost', { get: () => lost }); ${onCue('lose', 'lose()')}`;

/** Runs `fault` at each read-back after the first few of the request of this kind and number. */
const during = (kind: string, number: number, fault: string): string => `${AS_FAST_HARDWARE} ${LOSABLE}
  self.requests = self.readBacks = 0;
  addEventListener('message', ({ data }) => { if (data.path?.[0] === '${kind}') requests++; });
  ${onReadBack(`if (requests >= ${number} && ++readBacks > 3) { ${fault} }`)}`;

const FAULTS = {
  'gives NaN': ['values.fill(NaN)', /not numbers/],
  // llama.cpp's 30 s pass at once.
  hangs: [
    `GPUBuffer.prototype.mapAsync = () => new Promise(() => {});
    const later = setTimeout; self.setTimeout = (work, ms, ...values) => later(work, Math.min(ms, 100), ...values);`,
    /timed out/,
  ],
  'is lost': ['lose()', /lost \(reset\)/],
};

test.describe('recovery', { tag: '@slow' }, () => {
  for (const [name, [fault, reason]] of Object.entries(FAULTS)) {
    test(`a GPU that ${name} in the third turn costs no run, and repeats nothing`, async ({ page, site, modelUrl }) => {
      mockThreads(site, { worker: during('generate', 3, fault) });
      const [moved, onCpu] = await page.evaluate(async (url) => {
        const { loadModel, tool } = window.toolmask;
        const converse = async (device) => {
          const model = await loadModel(url, { device, contextSize: 512 });
          const devices = [];
          let runs = 0;
          const chat = model.chat({ tools: { moon: tool({ execute: () => ++runs }) }, temperature: 0, drafts: false });
          const call = () => chat.send('Moon?', { toolChoice: 'required', maxCalls: 1, maxTurns: 1 }).result;
          await call();
          await call();
          let [text, queued] = [''];
          const onToken = () => {
            devices.push(model.info.device);
            queued ??= model.chat({ temperature: 0 }).send('And you?', { maxTokens: 4 }).result;
          };
          const run = chat.send('Tell me more.', { toolChoice: 'none', maxTokens: 12, onToken });
          for await (const event of run) if (event.type === 'text') text += event.text;
          const { usage } = await run.result;
          const outcome = { runs, text, generated: usage.generatedTokens, queued: (await queued).text };
          await model.dispose();
          return { outcome, devices, info: model.info };
        };
        return [await converse('auto'), await converse('cpu')];
      }, modelUrl);
      expect([...new Set(moved.devices)]).toEqual(['webgpu', 'cpu']);
      expect(moved.info).toMatchObject({ device: 'cpu', gpuLayers: 0, deviceReason: expect.stringMatching(reason) });
      expect(moved.outcome).toMatchObject({ runs: 2, text: expect.stringMatching(/\S/), generated: 12 });
      expect(moved.outcome).toEqual(onCpu.outcome);
      expect(site.requests.filter(({ path }) => path.endsWith('.gguf'))).toHaveLength(1);
    });
  }

  test('an idle model moves at once, from its Blob, unless its file was removed', async ({ page, site, modelUrl }) => {
    mockThreads(site, { worker: AS_FAST_HARDWARE + LOSABLE });
    const before = await page.evaluate(async (url) => {
      const { loadModel, removeModel } = window.toolmask;
      window.models = [];
      for (const source of [await (await fetch(url)).blob(), url]) {
        window.models.push(await loadModel(source, { contextSize: 256 }));
      }
      await removeModel(url);
      window.helpers.cue('lose');
      return window.models.map(({ info }) => info.device);
    }, modelUrl);
    expect(before).toEqual(['webgpu', 'webgpu']);
    const states = () =>
      page.evaluate(() => window.models.map(({ info, closed }) => closed.reason?.code ?? info.device));
    await expect.poll(states).toEqual(['cpu', 'device-lost']);
  });

  test('an embedder finishes its texts on the CPU', async ({ page, site }) => {
    mockThreads(site, { worker: during('embed', 1, "values.fill(NaN); console.log('NaN')") });
    const faults = [];
    page.on('console', (message) => faults.push(message.text()));
    const cosines = await page.evaluate(
      async (url) => {
        const texts = Array.from({ length: 40 }, (_, index) => `Tide number ${index}.`);
        const embed = async (device) => (await window.toolmask.loadEmbedder(url, { device })).embed(texts);
        const [moved, onCpu] = [await embed('auto'), await embed('cpu')];
        return moved.map((vector, text) => vector.reduce((sum, value, at) => sum + value * onCpu[text][at], 0));
      },
      site.fileUrl(await tinyModel({ pooling: 'mean' })),
    );
    expect(faults).toContain('NaN');
    expect(cosines).toEqual(Array(40).fill(expect.closeTo(1, 3)));
  });
});
