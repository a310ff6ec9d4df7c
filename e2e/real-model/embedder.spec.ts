import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { embeddingModel } from '../../scripts/models/embedding-model.js';
import { expect, test } from '../engine/fixtures.js';

/** From ONNX Runtime on Xenova/all-MiniLM-L6-v2, pooled by the mean, and scaled to signed bytes in base64. */
const REFERENCE = JSON.parse(readFileSync(join(import.meta.dirname, 'minilm-vectors.json'), 'utf8'));

const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);

test('all-MiniLM-L6-v2 gives the reference vectors, and refuses a text past its length', async ({ page, site }) => {
  const { dimensions, vectors, longest, tooLong } = await page.evaluate(
    async ({ url, texts }) => {
      const embedder = await window.toolmask.loadEmbedder(url);
      const { failureOf } = window.helpers;
      return {
        dimensions: embedder.dimensions,
        vectors: (await embedder.embed(texts)).map((vector) => [...vector]),
        longest: await failureOf(embedder.embed(['word '.repeat(510)])),
        tooLong: await failureOf(embedder.embed(['word '.repeat(511)])),
      };
    },
    { url: site.fileUrl(await embeddingModel()), texts: Object.keys(REFERENCE) },
  );
  const cosines = Object.values(REFERENCE).map((base64, index) => {
    const expected = [...new Int8Array(Buffer.from(base64, 'base64'))];
    return dot(expected, vectors[index]) / Math.sqrt(dot(expected, expected));
  });
  console.log('Cosines:', ...cosines.map((cosine) => cosine.toFixed(4)));
  expect(Math.min(...cosines)).toBeGreaterThanOrEqual(0.99);
  expect({ dimensions, longest, tooLong }).toMatchObject({
    dimensions: 384,
    longest: 'none',
    tooLong: { code: 'context-overflow' },
  });
});
