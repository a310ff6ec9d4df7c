import { SMALL, tinyModel } from '../support/tiny-model.js';
import { expect, test } from './fixtures.js';
import { randomProjector } from './projector.js';
import { stockUrls } from './stock-urls.js';

/** Spelt in pieces, Gemma's markers would push the image out of the sliding window. */
const controlTokens = [...SMALL.controlTokens, '<start_of_image>', '<end_of_image>'];

for (const [name, architecture, kind] of [
  ['that attend both ways', 'gemma3', 'gemma3'],
  ['with a row and a column', 'qwen3vl', 'qwen2vl_merger'],
]) {
  test(`after image tokens ${name}, the model goes on as in stock wllama`, async ({ page, site }) => {
    const url = site.fileUrl(await tinyModel({ architecture, controlTokens, untied: true }));
    const projector = site.fileUrl(await randomProjector(kind));
    const cases = await page.evaluate(
      async ({ url, projector, stock }) => {
        const { generate, rawTurn, picture } = window.helpers;
        const model = await window.toolmask.loadModel(url, { projector, contextSize: 256 });
        const settings = { n_ctx: 256, chat_template: 'chatml', warmup: false };
        const wllama = await (await import(stock.module)).loadStock([url, projector], stock.wasm, settings);
        const turn = rawTurn(model, '<|im_start|>user\n<__media__><|im_end|>\n<|im_start|>assistant\n');
        const cases = [];
        for (let seed = 1; seed <= 10; seed++) {
          const image = picture(seed);
          const options = { temperature: 0, maxTokens: 1 };
          const ours = await generate(model, { ...turn, images: [image] }, options);
          const content = [{ type: 'image', data: await (await fetch(image)).arrayBuffer() }];
          const theirs = await wllama
            .createChatCompletion({ messages: [{ role: 'user', content }], temperature: 0, max_tokens: 1 })
            .catch(() => undefined);
          cases.push({
            ours: [ours.text.trim(), ours.usage.promptTokens].join(),
            theirs: [theirs?.choices[0].message.content?.trim(), theirs?.usage.prompt_tokens].join(),
          });
        }
        return cases;
      },
      { url, projector, stock: await stockUrls(site) },
    );
    // The picture decides the token. The kernels round otherwise, which may swap two that are nearly level.
    expect(new Set(cases.map(({ ours }) => ours)).size).toBeGreaterThan(4);
    expect(cases.filter(({ ours, theirs }) => ours !== theirs).slice(1)).toEqual([]);
  });
}

test('a large photo is scaled to 1,024 tokens, or to a quarter of a small context', async ({ page, site }) => {
  const url = site.fileUrl(await tinyModel({ architecture: 'qwen3vl', controlTokens, untied: true }));
  const [large, small] = await page.evaluate(
    async ({ url, projector }) => {
      const counts = [];
      for (const contextSize of [8192, 1024]) {
        const model = await window.toolmask.loadModel(url, { projector, contextSize });
        const count = async (content) =>
          (await model.chat({ messages: [{ role: 'user', content }] }).countTokens()).total;
        const tokensOf = async (width, height) => {
          const canvas = new OffscreenCanvas(width, height);
          canvas.getContext('2d').fillRect(0, 0, width / 2, height);
          const photo = URL.createObjectURL(await canvas.convertToBlob({ type: 'image/jpeg' }));
          return (await count([{ type: 'image_url', image_url: { url: photo } }])) - (await count(''));
        };
        counts.push({ photo: await tokensOf(4000, 3000), strip: await tokensOf(12_000, 200) });
        await model.dispose();
      }
      return counts;
    },
    { url, projector: site.fileUrl(await randomProjector('qwen2vl_merger')) },
  );
  for (const [tokens, budget] of [
    [large.photo, 1024],
    [large.strip, 1024],
    [small.photo, 256],
    [small.strip, 256],
  ]) {
    expect(tokens).toBeLessThanOrEqual(budget);
    expect(tokens).toBeGreaterThan(budget / 2);
  }
});

test('each message keeps the image that it had, and a chat goes on without one that is lost', async ({
  page,
  site,
  modelUrl,
}) => {
  const pictures = await page.evaluate(() => [1, 2].map(window.helpers.picture));
  let shots = 0;
  site.route('/camera.png', (_, response) => {
    response
      .writeHead(200, { 'Cache-Control': 'max-age=600' })
      .end(Buffer.from(pictures[shots++].split(',')[1], 'base64'));
  });
  const result = await page.evaluate(
    async ({ url, projector, pictures }) => {
      const model = await window.toolmask.loadModel(url, { projector });
      const image = (url) => [{ type: 'image_url', image_url: { url } }];
      const tools = { tide: window.toolmask.tool({ input: window.helpers.tide, execute: () => 'high' }) };
      const options = { tools, temperature: 0, toolChoice: 'required', maxCalls: 1, maxTurns: 1 };
      const ask = async (chat, content) => {
        const { usage, error, calls } = await chat.send(content).result;
        return { ...usage, code: error?.code, calls: calls.length };
      };

      const watching = model.chat(options);
      await ask(watching, image('/camera.png'));
      const camera = await ask(watching, image('/camera.png'));
      // The cache knows an image by its bytes, so it has all of this prompt only if the chat above had both pictures.
      const [, ...firstReply] = watching.messages.slice(0, 3);
      const messages = [{ role: 'user', content: image(pictures[0]) }, ...firstReply];
      const same = await ask(model.chat({ ...options, messages }), image(pictures[1]));

      const expiring = URL.createObjectURL(await (await fetch(pictures[0])).blob());
      const chat = model.chat(options);
      const sending = ask(chat, image(expiring));
      URL.revokeObjectURL(expiring);
      const first = await sending;
      const restored = model.chat({ ...options, messages: JSON.parse(JSON.stringify(chat.messages)) });
      const [kept, lost] = [await ask(chat, 'And now?'), await ask(restored, 'And now?')];
      const length = restored.messages.length;
      const refused = await ask(restored, image(expiring));
      return { camera, same, first, kept, lost, refused, grew: restored.messages.length - length };
    },
    { url: modelUrl, projector: site.fileUrl(await randomProjector()), pictures },
  );
  const { camera, same, first, kept, lost } = result;
  expect(shots).toBe(2);
  expect(same.cachedTokens).toBe(camera.promptTokens - 1);
  expect(kept.cachedTokens).toBeGreaterThanOrEqual(first.promptTokens);
  expect(lost.promptTokens).toBeLessThan(kept.promptTokens);
  expect(result).toMatchObject({
    kept: { calls: 1 },
    lost: { calls: 1 },
    refused: { code: 'unsupported-content' },
    grew: 0,
  });
});
