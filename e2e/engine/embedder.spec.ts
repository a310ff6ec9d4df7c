import { tinyModel } from '../support/tiny-model.js';
import { expect, test } from './fixtures.js';

const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);

for (const pooling of ['mean', 'last']) {
  test(`an embedder that pools by ${pooling} gives each text a unit vector of its own`, async ({
    page,
    site,
    modelUrl,
  }) => {
    const url = site.fileUrl(await tinyModel({ pooling }));
    const result = await page.evaluate(
      async ({ url, chatUrl }) => {
        const { failureOf } = window.helpers;
        const { loadEmbedder, loadModel } = window.toolmask;
        const embedder = await loadEmbedder(url, { contextSize: 300 });
        // The long ones take several batches, and differ only in the first.
        const texts = ['High tide', '', `${'b '.repeat(120)}${'a '.repeat(99)}`, 'a '.repeat(219)];
        const embed = async (texts) => (await embedder.embed(texts)).map((vector) => [...vector]);
        const controller = new AbortController();
        const aborted = failureOf(embedder.embed(Array(10_000).fill(texts[2]), { signal: controller.signal }));
        setTimeout(() => controller.abort(), 100);
        return {
          aborted: await aborted,
          dimensions: embedder.dimensions,
          together: await embed(texts),
          alone: await embed([texts[0]]),
          none: await embed([]),
          tooLong: await failureOf(embed(['a', 'a '.repeat(300)])),
          notAList: await failureOf(embed('High tide')),
          disposed: await embedder.dispose().then(() => failureOf(embed(['a']))),
          asChat: await failureOf(loadModel(url)),
          ofChat: await failureOf(loadEmbedder(chatUrl)),
          template: await failureOf(loadEmbedder(url, { template: '' })),
        };
      },
      { url, chatUrl: modelUrl },
    );
    const { together } = result;
    for (const vector of together) expect([vector.length, dot(vector, vector)]).toEqual([64, expect.closeTo(1, 5)]);
    expect(dot(together[2], together[3])).toBeLessThan(0.99);
    expect(result).toMatchObject({
      aborted: { code: 'aborted' },
      dimensions: 64,
      alone: [together[0]],
      none: [],
      tooLong: { code: 'context-overflow', message: expect.stringMatching(/texts\[1\].*302.*300/) },
      notAList: { code: 'invalid-option' },
      disposed: { code: 'disposed' },
      asChat: { code: 'unsupported-model', message: expect.stringContaining('loadEmbedder') },
      ofChat: { code: 'unsupported-model', message: expect.stringContaining('loadModel') },
      template: { code: 'invalid-option' },
    });
  });
}

test('texts that share a batch do not see each other, and a short request gets its turn', async ({ page, site }) => {
  const { together, alone, order } = await page.evaluate(
    async (url) => {
      const embedder = await window.toolmask.loadEmbedder(url);
      const embed = async (texts) => (await embedder.embed(texts)).map((vector) => [...vector]);
      const texts = Array.from({ length: 40 }, (_, index) => `${index} ${'tide '.repeat((index * index) % 31)}`);
      const order = [];
      const long = embed(Array(20).fill(texts).flat()).then(() => order.push('long'));
      const alone = [];
      for (const text of texts.slice(0, 3)) alone.push(...(await embed([text])));
      order.push('short');
      await long;
      for (const text of texts.slice(3)) alone.push(...(await embed([text])));
      return { together: await embed(texts), alone, order };
    },
    site.fileUrl(await tinyModel({ pooling: 'mean' })),
  );
  expect(order).toEqual(['short', 'long']);
  expect(together.map((vector, index) => dot(vector, alone[index]))).toEqual(Array(40).fill(expect.closeTo(1, 5)));
});
