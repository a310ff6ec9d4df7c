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
  patchWorker,
  percent,
  remove,
  storedFiles,
  storedHashes,
  test,
} from './fixtures.js';
import { sha256Of } from './model-server.js';

const HASH = sha256Of(MODEL);
const DATE = 'Sun, 15 Jun 2031 12:00:00 GMT';

test.describe('an interrupted download', () => {
  test('is not cached after a cut and a reload, and then resumes', async ({ page, host }) => {
    const url = host.serve('/m.gguf', MODEL, { cutAt: percent(40) });
    expect(await load(page, url)).toEqual(failure('download-interrupted', url));
    await page.reload();
    const status = await inspect(page, url);
    expect(status).toMatchObject({ cached: false, size: MODEL.length });
    expect(await list(page)).toEqual([]);
    expect(await list(page, { partial: true })).toEqual([{ source: url, ...status }]);

    host.serve('/m.gguf', MODEL);
    expect(await load(page, url)).toEqual({ stored: true });
    expect(status.cachedBytes).toBeGreaterThan(0);
    expect(host.downloads.at(-1)).toMatchObject({ from: status.cachedBytes, sent: MODEL.length - status.cachedBytes });
    expect(await storedHashes(page)).toEqual([HASH]);
  });

  const hidden = { hideHeaders: true, lastModified: DATE };
  const cases = [
    { name: 'resumes, and checks its hash', options: { sha256: HASH }, rest: MODEL.length - percent(40) },
    { name: 'resumes though CORS hides headers', before: hidden, after: hidden, rest: MODEL.length - percent(40) },
    {
      name: 'starts over if CORS hides every validator',
      before: { hideHeaders: true },
      bytes: OTHER_MODEL,
      after: { hideHeaders: true },
    },
    { name: 'starts over if the server ignores Range', after: { ignoreRange: true } },
    { name: 'starts over if the file and its ETag have changed', bytes: OTHER_MODEL },
    {
      name: 'starts over if only the hash shows its earlier bytes to be wrong',
      before: { etag: '"same"' },
      bytes: OTHER_MODEL,
      after: { etag: '"same"' },
      options: { sha256: sha256Of(OTHER_MODEL) },
    },
  ];
  for (const { name, before, bytes = MODEL, after, options, rest = bytes.length } of cases) {
    test(`in a closed tab ${name}`, async ({ page, site, host }) => {
      const url = host.serve('/m.gguf', MODEL, { ...before, pauseAt: percent(40) });
      const tab = await openTab(page, site);
      await loadUpTo(tab, url, percent(40), options);
      await tab.close();
      expect(await inspect(page, url)).toMatchObject({ cached: false, cachedBytes: percent(40) });

      host.serve('/m.gguf', bytes, after);
      expect(await load(page, url, options)).toEqual({ stored: true });
      expect(host.downloads.at(-1).sent).toBe(rest);
      expect(await storedHashes(page)).toEqual([sha256Of(bytes)]);
    });
  }

  test('by an abort keeps its bytes for the next load', async ({ page, host }) => {
    const url = host.serve('/m.gguf', MODEL, { pauseAt: percent(40) });
    const { outcome } = await loadUpTo(page, url, percent(40));
    await page.evaluate(() => window.abortLoad());
    expect(await outcome).toEqual(failure('aborted'));
    expect(await load(page, url)).toEqual({ stored: true });
    expect(host.bytesSent).toBe(MODEL.length);
  });

  test('by an abort at full speed has stopped growing when the load rejects', async ({ page, host }) => {
    const url = host.serve('/m.gguf', Buffer.concat([MODEL], 200e6));
    const [atRejection, later] = await page.evaluate(async (url) => {
      const { loadModel, listModels } = window.toolmask;
      const abort = new AbortController();
      const onProgress = ({ loaded }) => loaded > 5e6 && abort.abort();
      await loadModel(url, { onProgress, signal: abort.signal }).catch(() => {});
      const first = await listModels({ partial: true });
      await new Promise((resolve) => setTimeout(resolve, 1000));
      return [first, await listModels({ partial: true })];
    }, url);
    expect(atRejection).toMatchObject([{ cached: false }]);
    expect(later).toEqual(atRejection);
  });

  test('says whether it must start over, and is listed under any spelling', async ({ page, host }) => {
    for (const etag of ['"strong"', 'W/"weak"', false]) {
      const url = host.serve('/a model.gguf', MODEL, { etag, pauseAt: percent(40) });
      const { outcome } = await loadUpTo(page, url, percent(40));
      await page.evaluate(() => window.abortLoad());
      await outcome;
      const startsOver = etag === '"strong"' ? undefined : true;
      expect(await list(page, { partial: true, source: `${url}#top` })).toEqual([
        { source: encodeURI(url), cached: false, cachedBytes: percent(40), size: MODEL.length, startsOver },
      ]);
      expect(await list(page, { partial: true, source: `${url}?other` })).toEqual([]);
      await remove(page, url);
    }
  });

  test('by a silent connection resumes within the same load', async ({ page, site, host }) => {
    await patchWorker(site, () => {
      const later = setTimeout;
      globalThis.setTimeout = (action, ms) => later(action, ms === 30_000 ? 1500 : ms);
    });
    expect(await load(page, host.serve('/m.gguf', MODEL, { pauseAt: percent(40) }))).toEqual({ stored: true });
    expect(host.downloads.map(({ from }) => from)).toEqual([undefined, percent(40)]);
    expect(await storedHashes(page)).toEqual([HASH]);
  });
});

test('a bad response is refused by name and leaves nothing, and the model then loads', async ({ page, host }) => {
  const flipped = Buffer.from(MODEL);
  flipped[flipped.length - 1] ^= 1;
  const url = `${host.origin}/m.gguf`;
  for (const [content, behaviour, code, text] of [
    ['<html>app shell</html>', {}, 'not-gguf', `${url} is not a valid GGUF model: it is an HTML page`],
    ['gone', { status: 404 }, 'model-not-found', `${url} answered HTTP 404`],
    [flipped, {}, 'hash-mismatch', `${url} has the SHA-256 hash ${sha256Of(flipped)}`],
    [MODEL.subarray(0, -1), { chunked: true }, 'not-gguf', `${url} is not a valid GGUF model: it is truncated`],
    ['', {}, 'not-gguf', `${url} is not a valid GGUF model: it is empty`],
    ['busy', { status: 503 }, 'http-error', `${url} answered HTTP 503`],
  ]) {
    host.serve('/m.gguf', content, behaviour);
    expect(await load(page, url, { sha256: HASH })).toEqual(failure(code, text));
    expect(await storedFiles(page)).toEqual({});
  }
  host.serve('/m.gguf', MODEL);
  expect(await load(page, url, { sha256: HASH })).toEqual({ stored: true });
  const phases = await page.evaluate(() => window.progress.map(({ phase }) => phase));
  expect(phases.filter((phase, index) => phase !== phases[index - 1])).toEqual([
    'resolve',
    'download',
    'verify',
    'load',
    'done',
  ]);
});

for (const [name, behaviour] of Object.entries({
  'no Content-Length': { chunked: true },
  'an encoding that CORS hides': { gzip: 'live', hideHeaders: true },
  'both, and a cut': { gzip: 'live', chunked: true, hideHeaders: true, lastModified: DATE, cutAfter: percent(70) },
})) {
  test(`a download with ${name} is stored whole, and its progress never passes its total`, async ({ page, host }) => {
    expect(await load(page, host.serve('/m.gguf', MODEL, behaviour))).toEqual({ stored: true });
    expect(await storedHashes(page)).toEqual([HASH]);
    const progress = await page.evaluate(() => window.progress.filter(({ phase }) => phase === 'download'));
    expect(progress.filter(({ loaded, total }) => total > 0 && loaded > total)).toEqual([]);
    expect(progress.at(-1)).toMatchObject({ loaded: MODEL.length, total: MODEL.length });
  });
}

test('a file that is served only compressed starts over, as its ranges cannot be decoded', async ({ page, host }) => {
  const url = host.serve('/m.gguf', MODEL, { gzip: 'stored', pauseAt: percent(20) });
  const { outcome } = await loadUpTo(page, url, percent(10));
  await page.evaluate(() => window.abortLoad());
  await outcome;
  host.serve('/m.gguf', MODEL, { gzip: 'stored' });
  expect(await load(page, url)).toEqual({ stored: true });
  expect(await storedHashes(page)).toEqual([HASH]);
});

test('a new hash replaces a cached model, but only once the new file is in', async ({ page, host }) => {
  const url = host.serve('/m.gguf', MODEL);
  await load(page, url);
  expect(await load(page, url, { sha256: HASH })).toEqual({ stored: true });
  expect(host.downloads).toHaveLength(1);

  const sha256 = sha256Of(OTHER_MODEL);
  expect(await load(page, url, { sha256 })).toEqual(failure('hash-mismatch'));
  expect(await storedHashes(page)).toEqual([HASH]);

  host.serve('/m.gguf', OTHER_MODEL);
  expect(await load(page, url, { sha256 })).toEqual({ stored: true });
  expect(await storedHashes(page)).toEqual([sha256]);
});

test("a user's file is checked, and never copied to storage", async ({ page, host }) => {
  const outcomes = await page.evaluate(
    async (url) => {
      const whole = await (await fetch(url)).blob();
      const outcomes = [];
      for (const part of ['shopping list', whole.slice(0, 1000), whole.slice(0, -1), whole]) {
        const loading = window.toolmask.loadModel(new File([part], 'mine.gguf'));
        outcomes.push(
          await loading.then(
            ({ info }) => info.stored,
            ({ code, message }) => ({ code, message }),
          ),
        );
      }
      return outcomes;
    },
    host.serve('/m.gguf', MODEL),
  );
  expect(outcomes).toEqual([
    failure('not-gguf', 'mine.gguf is not a valid GGUF model: it does not start with'),
    failure('not-gguf', 'truncated inside its header'),
    failure('not-gguf', `${MODEL.length - 1} of its ${MODEL.length} bytes`),
    false,
  ]);
  expect(await storedFiles(page)).toEqual({});
});
