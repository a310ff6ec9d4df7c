import { splitInTwo } from '../../src/store/testing/ggufs.js';
import {
  expect,
  failure,
  inspect,
  list,
  load,
  loadUpTo,
  MODEL,
  OTHER_MODEL,
  percent,
  remove,
  storedFiles,
  storedHashes,
  test,
} from './fixtures.js';
import { HUB_TOKEN } from './mock-hub.js';
import { sha256Of } from './model-server.js';

const FILES = { 'mmproj-Q8_0.gguf': OTHER_MODEL, 'm-F16.gguf': OTHER_MODEL, 'm-Q8_0.gguf': MODEL };

test('a cached model starts offline and calls a tool, with no request to its host', async ({ page, hub }) => {
  hub.publish('acme/m', FILES);
  const options = { hubUrl: hub.url };
  expect(await inspect(page, 'acme/m:Q8_0', options)).toEqual({ cached: false, cachedBytes: 0, size: MODEL.length });
  expect(hub.cdn.log).toEqual([]);
  await load(page, 'acme/m:Q8_0', options);
  const online = hub.api.log.length + hub.cdn.log.length;

  for (const outage of ['reset', 'silence', 503]) {
    hub.api.outage = hub.cdn.outage = outage;
    await page.reload();
    const calls = await page.evaluate(async (options) => {
      const { loadModel, tool } = window.toolmask;
      const calls = [];
      const tide = tool({
        input: window.z.object({ port: window.z.literal('North') }),
        execute: (input) => calls.push(input),
      });
      const chat = (await loadModel('acme/m:q8_0', options)).chat({ tools: { tide } });
      await chat.send('Tide?', { toolChoice: 'required', thinking: false, maxCalls: 1, maxTurns: 1 }).result;
      return calls;
    }, options);
    expect(calls).toEqual([{ port: 'North' }]);
    expect(await inspect(page, 'acme/m:Q8_0', options)).toMatchObject({ cached: true, size: MODEL.length });
  }
  expect(hub.api.log.length + hub.cdn.log.length).toBe(online);

  hub.api.outage = 'reset';
  expect(await load(page, 'acme/m:F16', options)).toEqual(failure('network-unavailable', 'not cached'));
  expect(await inspect(page, 'acme/m:F16', options)).toEqual({ cached: false, cachedBytes: 0 });
});

test('a token reaches the hub, and not its CDN, another host, the console or storage', async ({ page, hub, host }) => {
  const logged = [];
  page.on('console', (message) => logged.push(message.text()));
  hub.publish('acme/m', FILES, { access: 'gated', pauseAt: percent(40) });
  const options = { hubUrl: hub.url, token: HUB_TOKEN };

  const { outcome } = await loadUpTo(page, 'acme/m', percent(40), options);
  const duringDownload = await storedFiles(page);
  hub.cdn.resume();
  expect(await outcome).toEqual({ stored: true });
  expect(await load(page, host.serve('/m.gguf', MODEL), options)).toEqual({ stored: true });

  expect(new Set(hub.api.log.map(({ authorization }) => authorization))).toEqual(new Set([`Bearer ${HUB_TOKEN}`]));
  expect([...hub.cdn.log, ...host.log].map(({ authorization }) => authorization)).toEqual([undefined, undefined]);
  expect(JSON.stringify([logged, duringDownload, await storedFiles(page)])).not.toContain(HUB_TOKEN);
});

test("no referrer goes to the hub or its CDN, and the app's own host still gets one", async ({ page, hub, host }) => {
  hub.publish('acme/m', FILES);
  await inspect(page, 'acme/m', { hubUrl: hub.url });
  expect(await load(page, 'acme/m:latest', { hubUrl: hub.url })).toEqual({ stored: true });
  expect(await list(page)).toMatchObject([{ source: 'acme/m' }]);
  expect(new Set([...hub.api.log, ...hub.cdn.log].map(({ referer }) => referer))).toEqual(new Set([undefined]));
  await inspect(page, host.serve('/m.gguf', MODEL));
  expect(host.log).toMatchObject([{ referer: expect.any(String) }]);
});

test("a link's download resumes though the listing has since been refused", async ({ page, hub }) => {
  hub.publish('acme/m', FILES, { pauseAt: percent(40) });
  const [link, options] = ['hf://acme/m/m-Q8_0.gguf', { hubUrl: hub.url }];
  const { outcome } = await loadUpTo(page, link, percent(40), options);
  await page.evaluate(() => window.abortLoad());
  await outcome;
  hub.busy = { tree: { times: Infinity, status: 429, headers: {} } };
  expect(await load(page, link, options)).toEqual({ stored: true });
  expect(hub.cdn.bytesSent).toBe(MODEL.length);
});

test('a gated model without a token says what to do', async ({ page, hub }) => {
  hub.publish('acme/m', FILES, { access: 'gated' });
  expect(await load(page, 'acme/m', { hubUrl: hub.url })).toEqual(failure('unauthorized', 'accept its terms'));
  expect(await storedFiles(page)).toEqual({});
});

test('a pasted page link and the download link are one entry', async ({ page, hub }) => {
  hub.publish('acme/m', FILES);
  const [pasted, source] = ['blob', 'resolve'].map((view) => `https://huggingface.co/acme/m/${view}/main/m-Q8_0.gguf`);
  expect(await load(page, pasted, { hubUrl: hub.url })).toEqual({ stored: true });
  expect(await list(page)).toMatchObject([{ source, cached: true }]);
  await remove(page, `${source}?download=true`);
  expect(await storedFiles(page)).toEqual({});
});

for (const by of ['hub id', 'URL']) {
  test(`a split model loads by ${by}, and keeps its finished parts over an interruption`, async ({ page, hub }) => {
    const [first, second] = await splitInTwo(MODEL);
    hub.publish('acme/m', { 'Q8_0/m-00001-of-00002.gguf': first, 'Q8_0/m-00002-of-00002.gguf': second });
    const url = hub.cdn.serve('/acme/m/Q8_0/m-00002-of-00002.gguf', second, { pauseAt: 1000 });
    const source = by === 'URL' ? url : 'acme/m:Q8_0';
    const { outcome } = await loadUpTo(page, source, first.length + 1000, { hubUrl: hub.url });
    await page.reload();
    await outcome;

    expect(await load(page, source, { hubUrl: hub.url })).toEqual({ stored: true });
    expect(hub.cdn.bytesSent).toBe(first.length + second.length);
    expect((await storedHashes(page)).sort()).toEqual([first, second].map(sha256Of).sort());
  });
}
