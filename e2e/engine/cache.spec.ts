import { tinyModel } from '../support/tiny-model.js';
import { expect, test } from './fixtures.js';
import { mockThreads } from './threads.js';

const SYSTEM = Array.from({ length: 60 }, (_, index) => `Rule ${index}.`).join(' ');

/** In the page: loads a model, and gives a maker of chats whose turns are greedy and short. */
async function open(page, url, options = {}) {
  await page.evaluate(
    async ({ url, options, system }) => {
      await window.model?.dispose();
      window.model = await window.toolmask.loadModel(url, { contextSize: 1024, ...options });
      window.newChat = (more) => {
        const tools = { tide: window.toolmask.tool({ input: window.helpers.tide, execute: () => 'high' }) };
        return window.model.chat({
          system,
          tools,
          toolChoice: 'required',
          maxCalls: 1,
          maxTurns: 1,
          temperature: 0,
          ...more,
        });
      };
      window.ask = async (chat, options = { toolChoice: 'none', maxTokens: 8 }) => {
        const [tokens, progress] = [[], []];
        const run = chat.send('Tide?', { ...options, onToken: (token) => tokens.push(token) });
        for await (const event of run) if (event.type === 'progress') progress.push(event);
        return { ...(await run.result).usage, tokens, progress };
      };
    },
    { url, options, system: SYSTEM },
  );
}

const askNewChat = (page) => page.evaluate(() => window.ask(window.newChat()));
const store = (page, more) => page.evaluate((more) => window.newChat(more).prepare({ store: true }), more);

const storedFiles = (page) =>
  page.evaluate(async () => {
    const root = await navigator.storage.getDirectory();
    const folder = await root.getDirectoryHandle('toolmask-prompts').catch(() => undefined);
    return folder ? Array.fromAsync(folder.keys()) : [];
  });

for (const [kind, architecture] of [
  ['attention', 'qwen3'],
  ['a hybrid', 'lfm2'],
  ['a sliding window', 'gemma3'],
]) {
  test(`with ${kind}, other requests and a reload cost a chat no reading, and change no token`, async ({
    page,
    site,
  }) => {
    const url = site.fileUrl(await tinyModel({ architecture }));
    await open(page, url);
    const cold = await askNewChat(page);
    const { first, second, messages } = await page.evaluate(async () => {
      const chat = window.newChat();
      const first = await window.ask(chat, {});
      await window.model.generateObject({ schema: window.helpers.tide, prompt: 'Something else.' });
      await window.ask(window.newChat({ system: 'Another chat.' }));
      const { messages } = chat;
      return { first, second: await window.ask(chat), messages };
    });
    expect(second.cachedTokens).toBeGreaterThanOrEqual(0.95 * first.promptTokens);
    // Forcing goes on after the first choice.
    expect(first.forcedTokens).toBeGreaterThan(first.tokens.findIndex(({ kind }) => kind !== 'forced') + 2);
    expect(await storedFiles(page)).toEqual([]);

    await open(page, url);
    const afresh = await page.evaluate((messages) => window.ask(window.newChat({ messages })), messages);
    expect(afresh).toMatchObject({ cachedTokens: 0, tokens: second.tokens });
    const prepared = await store(page);

    await open(page, url);
    const warm = await askNewChat(page);
    expect(warm).toMatchObject({ cachedTokens: prepared.promptTokens, tokens: cold.tokens });
    expect(warm.cachedTokens).toBeGreaterThanOrEqual(0.95 * warm.promptTokens);
    for (const { progress, cachedTokens, promptTokens } of [cold, warm]) {
      const done = progress.map((event) => event.done);
      expect([done[0], done.at(-1)]).toEqual([cachedTokens, promptTokens]);
      expect(progress).toEqual(
        [...new Set(done)].toSorted((a, b) => a - b).map((done) => ({ type: 'progress', done, total: promptTokens })),
      );
    }
    expect(cold.progress.length).toBeGreaterThan(3);
  });
}

test('a stored prompt that is damaged, or is another model’s, is passed over', async ({ page, site, modelUrl }) => {
  await open(page, modelUrl);
  const cold = await askNewChat(page);
  await store(page);
  await open(page, site.fileUrl(await tinyModel({ seed: 2 })));
  expect((await askNewChat(page)).cachedTokens).toBe(0);

  for (const damage of ['a changed state', 'a changed header', 'a cut']) {
    await page.evaluate(async (damage) => {
      const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle('toolmask-prompts');
      const [file] = await Array.fromAsync(folder.values());
      const { size } = await file.getFile();
      const writer = await file.createWritable({ keepExistingData: true });
      if (damage === 'a cut') await writer.truncate(size - 1);
      else await writer.write({ type: 'write', position: damage === 'a changed state' ? size - 999 : 40, data: '777' });
      await writer.close();
    }, damage);
    await open(page, modelUrl);
    expect(await askNewChat(page), damage).toMatchObject({ cachedTokens: 0, tokens: cold.tokens });
    // This mends the file.
    await store(page);
  }
  await open(page, modelUrl);
  const { promptTokens, cachedTokens } = await store(page);
  expect(cachedTokens).toBe(promptTokens);
});

test('stored prompts are few, and go with `removeModel` and `clearPrompts`', async ({ page, site, modelUrl }) => {
  const otherUrl = site.fileUrl(await tinyModel({ seed: 2 }));
  await open(page, modelUrl);
  await store(page, { system: 'First.' });
  await store(page, {
    system: 'First.',
    messages: [
      { role: 'user', content: 'Hi' },
      { role: 'assistant', content: 'Hello' },
    ],
  });
  expect(await storedFiles(page)).toHaveLength(1);
  for (let number = 0; number < 17; number++) await store(page, { system: `${number}` });
  expect(await storedFiles(page)).toHaveLength(16);

  await open(page, otherUrl);
  await store(page, { system: 'Other.' });
  await page.evaluate((url) => window.toolmask.removeModel(url), modelUrl);
  expect(await storedFiles(page)).toHaveLength(1);
  await page.evaluate(() => window.toolmask.clearPrompts());
  expect(await storedFiles(page)).toEqual([]);
});

test('a removal cancels the stores that began before it, and no others', async ({ page, site, modelUrl }) => {
  const blobUrl = await page.evaluate(async (url) => URL.createObjectURL(await (await fetch(url)).blob()), modelUrl);
  const storeAnd = (removal, source) =>
    page.evaluate(
      async ([removal, source]) => {
        const tools = { tide: window.toolmask.tool({ examples: ['Is the tide in?'], execute: () => 'high' }) };
        const { promise: loading, resolve: load } = Promise.withResolvers();
        const waiting = window.toolmask.createChat(loading, { system: 'Its model is still loading.' });
        const stores = [window.newChat({ tools }), waiting].map((chat) => chat.prepare({ store: true }));
        await window.toolmask[removal](source);
        load(window.model);
        await Promise.all(stores);
      },
      [removal, source],
    );
  for (const url of [modelUrl, blobUrl]) {
    await open(page, url);
    await storeAnd('clearPrompts');
    expect(await storedFiles(page)).toEqual([]);
    await storeAnd('removeModel', `${site.origin}/another.gguf`);
    // Two prompts, and what was learnt.
    expect(await storedFiles(page)).toHaveLength(3);
    await storeAnd('removeModel', url);
    expect(await storedFiles(page)).toEqual([]);
  }
});

test('a prompt that the quota has no room for is prepared all the same', async ({ page, site, modelUrl }) => {
  const fillUp = `const { write } = FileSystemSyncAccessHandle.prototype;
    FileSystemSyncAccessHandle.prototype.write = function (bytes, options) {
      if (self.isFull && bytes.length > 9999) throw new DOMException('Full', 'QuotaExceededError');
      return write.call(this, bytes, options);
    };
    addEventListener('message', ({ data }) => { self.isFull ||= data.path?.[0] === 'prepare'; });`;
  mockThreads(site, { worker: fillUp });
  await open(page, modelUrl);
  const { promptTokens } = await store(page);
  expect(await storedFiles(page)).toEqual([]);
  expect((await askNewChat(page)).cachedTokens).toBe(promptTokens);
});

test('`prepare` gives way to a request, and `countTokens` agrees with what is read', async ({ page, modelUrl }) => {
  await open(page, modelUrl, { contextSize: 4096 });
  const result = await page.evaluate(async (system) => {
    const { failureOf } = window.helpers;
    const order = [];
    const chat = window.newChat({ system: system.repeat(10) });
    const controller = new AbortController();
    const aborted = failureOf(chat.prepare({ signal: controller.signal }));
    controller.abort();
    const preparing = chat.prepare().finally(() => order.push('prepared'));
    // The worker takes these in order, so once this has come back, it has the prompt to prepare.
    await new Promise((resolve) => setTimeout(resolve));
    await chat.countTokens();
    await window.ask(window.newChat({ system: 'Another chat.' }));
    order.push('answered');
    const prepared = await preparing;
    const again = await chat.prepare();
    chat.messages = [{ role: 'user', content: 'Tide?' }];
    const counts = await chat.countTokens();
    const { usage } = await chat.send(null).result;
    const tooLong = await failureOf(window.newChat({ system: system.repeat(20) }).prepare());
    return { order, aborted: await aborted, prepared, again, counts, usage, tooLong };
  }, SYSTEM);
  const { prepared, usage } = result;
  expect(result).toMatchObject({
    order: ['answered', 'prepared'],
    aborted: { code: 'aborted' },
    again: { cachedTokens: prepared.promptTokens },
    usage: { cachedTokens: prepared.promptTokens },
    counts: { total: usage.promptTokens, tools: { tide: expect.any(Number) } },
    tooLong: { code: 'context-overflow' },
  });
});

test.describe('with threads', () => {
  test.use({ isolated: true });

  test('a batch that is suspended to look for an abort goes on unchanged', async ({ page, site, modelUrl }) => {
    await open(page, modelUrl);
    const { tokens } = await askNewChat(page);
    // On this clock a look is due after every operation.
    mockThreads(site, { worker: 'let now = 0; performance.now = () => (now += 1000);' });
    await open(page, modelUrl);
    expect((await askNewChat(page)).tokens).toEqual(tokens);
  });
});

test('the load phase counts the bytes that the engine has read', async ({ page, modelUrl }) => {
  const reports = await page.evaluate(async (url) => {
    const reports = [];
    await window.toolmask.loadModel(url, { onProgress: (report) => report.phase === 'load' && reports.push(report) });
    return reports;
  }, modelUrl);
  const loaded = reports.map((report) => report.loaded);
  expect(loaded).toEqual(loaded.toSorted((a, b) => a - b));
  expect(loaded.filter((bytes) => bytes > 0 && bytes < reports[0].total).length).toBeGreaterThan(0);
});
