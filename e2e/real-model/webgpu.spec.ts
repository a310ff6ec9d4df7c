import { embeddingModel } from '../../scripts/models/embedding-model.js';
import { realModel } from '../../scripts/models/index.js';
import { quantisedModel } from '../../scripts/models/quantise.js';
import { expect, test, worstError } from '../gpu/fixtures.js';
import { granitePath, printTranscript } from './fixtures.js';

/** As a share of the spread of a row of logits, or of a vector. */
const TOLERANCE = 0.03;

const MODELS = {
  'Granite at Q8_0': granitePath,
  'Granite at Q4_K_M': () => granitePath().then(() => quantisedModel('Granite-4.0-350M', 'Q4_K_M')),
  'SmolLM2-135M': () => realModel('SmolLM2-135M'),
};

for (const [name, pathOf] of Object.entries(MODELS)) {
  test(`${name} gives the CPU's logits on WebGPU`, async ({ page, site }) => {
    expect(await worstError({ page, site }, { url: site.fileUrl(await pathOf()) })).toBeLessThan(TOLERANCE);
  });
}

test("all-MiniLM-L6-v2 gives the CPU's vectors on WebGPU", async ({ page, site }) => {
  const subject = { url: site.fileUrl(await embeddingModel()), embedding: { length: 384, pooling: 'file' } };
  expect(await worstError({ page, site }, subject)).toBeLessThan(TOLERANCE);
});

test('Granite makes a call on WebGPU, and answers from its result', async ({ page, site }) => {
  const { device, result, messages } = await page.evaluate(
    async (url) => {
      const { loadModel, tool } = window.toolmask;
      const { z } = window;
      const model = await loadModel(url, { device: 'webgpu' });
      const chat = model.chat({
        system: 'Use current weather data.',
        tools: {
          get_weather: tool({
            description: 'Gets the weather for one city.',
            input: z.object({ city: z.string().min(1), unit: z.enum(['celsius', 'fahrenheit']) }),
            execute: async ({ city, unit }) => ({ city, unit, temperature: 21 }),
          }),
        },
      });
      const result = await chat.send('What is the weather in Zagreb?', { temperature: 0 }).result;
      return { device: model.info.device, result, messages: chat.messages };
    },
    site.fileUrl(await granitePath()),
  );
  printTranscript(messages);
  console.log(result.usage);
  expect(device).toBe('webgpu');
  expect(result).toMatchObject({
    status: 'answered',
    calls: [{ name: 'get_weather', input: { city: 'Zagreb' } }],
    text: expect.stringContaining('21'),
  });
});
