import { embeddingModel } from '../../scripts/models/embedding-model.js';
import { realModel } from '../../scripts/models/index.js';
import { quantisedModel } from '../../scripts/models/quantise.js';
import { expect, test, worstError } from '../gpu/fixtures.js';
import { granitePath } from './fixtures.js';
import { readmeExample, readmeOutput } from './readme-example.js';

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

test("the README's example asks its question and makes its booking, on WebGPU", async ({ page, site }) => {
  const program = readmeExample((name) => `${site.origin}/lib/${name}.js`, site.fileUrl(await granitePath()), 'webgpu');
  const lines = [];
  page.on('console', (message) => message.type() === 'log' && lines.push(message.text()));
  await page.evaluate((url) => import(url), `data:text/javascript,${encodeURIComponent(program)}`);
  expect(lines).toEqual(readmeOutput());
});
