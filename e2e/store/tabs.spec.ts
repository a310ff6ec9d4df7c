import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DIST } from '../../scripts/paths.js';
import {
  expect,
  failure,
  inspect,
  list,
  load,
  loadUpTo,
  MODEL,
  OTHER_MODEL,
  openTab,
  percent,
  remove,
  storedFiles,
  storedHashes,
  test,
} from './fixtures.js';
import { sha256Of } from './model-server.js';

const isAwaited = (page, lock) =>
  page.evaluate(async (lock) => (await navigator.locks.query()).pending.some(({ name }) => name.endsWith(lock)), lock);

/** Starts a load in each of two tabs, and waits until the first is half done and the second waits for it. */
async function startBoth({ page, site, host }) {
  const url = host.serve('/m.gguf', MODEL, { pauseAt: percent(50) });
  const downloader = await openTab(page, site);
  const { outcome: first } = await loadUpTo(downloader, url, percent(50));
  const second = load(page, url);
  await expect.poll(() => isAwaited(page, 'write')).toBe(true);
  return { url, downloader, first, second };
}

test.describe('two tabs that load one model', () => {
  test('share one download and its progress', async ({ page, site, host }) => {
    const { first, second } = await startBoth({ page, site, host });
    host.resume();
    expect([await first, await second]).toEqual([{ stored: true }, { stored: true }]);
    expect(host.log).toMatchObject([{ sent: MODEL.length }]);
    expect(await storedHashes(page)).toEqual([sha256Of(MODEL)]);
    expect(await page.evaluate(() => window.progress)).toContainEqual({
      phase: 'download',
      loaded: MODEL.length,
      total: MODEL.length,
    });
  });

  test('hand the download over when its tab closes', async ({ page, site, host }) => {
    const { downloader, second } = await startBoth({ page, site, host });
    await downloader.close();
    expect(await second).toEqual({ stored: true });
    expect(host.bytesSent).toBe(MODEL.length);
    expect(await storedHashes(page)).toEqual([sha256Of(MODEL)]);
  });

  test('abort each on its own', async ({ page, site, host }) => {
    const { first, second } = await startBoth({ page, site, host });
    await page.evaluate(() => window.abortLoad());
    expect(await second).toEqual(failure('aborted'));
    host.resume();
    expect(await first).toEqual({ stored: true });
  });

  test('both stop when the model is removed, and can load it again', async ({ page, site, host }) => {
    const { url, first, second } = await startBoth({ page, site, host });
    await remove(page, url);
    expect([await first, await second]).toEqual([failure('aborted', 'removed'), failure('aborted', 'removed')]);
    expect(await storedFiles(page)).toEqual({});
    expect(await load(page, host.serve('/m.gguf', MODEL))).toEqual({ stored: true });
  });
});

test('a model is not replaced while another tab is loading it', async ({ page, site, host }) => {
  const url = host.serve('/m.gguf', MODEL);
  await load(page, url);
  const wasm = await readFile(join(DIST, 'wllama.wasm'));
  const waiting = [];
  site.route('/lib/wllama.wasm', (_, response) => waiting.push(response));
  const reading = load(page, url);
  await expect.poll(() => waiting.length).toBe(1);

  const send = (response) => response.writeHead(200, { 'Content-Type': 'application/wasm' }).end(wasm);
  site.route('/lib/wllama.wasm', (_, response) => send(response));
  const replacing = load(await openTab(page, site), host.serve('/m.gguf', OTHER_MODEL), {
    sha256: sha256Of(OTHER_MODEL),
  });
  await expect.poll(() => isAwaited(page, 'read')).toBe(true);
  send(waiting[0]);
  expect([await reading, await replacing]).toEqual([{ stored: true }, { stored: true }]);
  expect(await storedHashes(page)).toEqual([sha256Of(OTHER_MODEL)]);
});

test('removing a model spares the others, and a copy that is loaded goes on working', async ({ page, host }) => {
  const [url, other] = [host.serve('/m.gguf', MODEL), host.serve('/other.gguf', OTHER_MODEL)];
  await load(page, other);
  const object = await page.evaluate(async (url) => {
    const { loadModel, removeModel } = window.toolmask;
    let removal;
    // Asked for at the worst moment: when the engine is about to read the file.
    const onProgress = ({ phase }) => {
      if (phase === 'load') removal ??= removeModel(url);
    };
    const model = await loadModel(url, { onProgress });
    await removal;
    const schema = { type: 'object', properties: { unit: { const: 'celsius' } }, required: ['unit'] };
    return (await model.generateObject({ schema, prompt: 'Hi', thinking: false })).object;
  }, url);
  expect(object).toEqual({ unit: 'celsius' });
  expect(await inspect(page, url)).toEqual({ cached: false, cachedBytes: 0, size: MODEL.length });
  expect(await list(page)).toEqual([{ source: other, cached: true, cachedBytes: MODEL.length, size: MODEL.length }]);
  await remove(page, url);
  expect(await storedHashes(page)).toEqual([sha256Of(OTHER_MODEL)]);
});
