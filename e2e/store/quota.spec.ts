import {
  expect,
  failure,
  inspect,
  list,
  load,
  MODEL,
  OTHER_MODEL,
  patchWorker,
  percent,
  remove,
  storedFiles,
  storedHashes,
  test,
} from './fixtures.js';
import { sha256Of } from './model-server.js';

const FULL_STORAGE = {
  async 'the real quota runs out'(page, site) {
    const devtools = await page.context().newCDPSession(page);
    await devtools.send('Storage.overrideQuotaForOrigin', { origin: site.origin, quotaSize: percent(150) });
  },
  'a write throws, though the estimate shows room': (_, site) =>
    patchWorker(site, () => {
      const { write } = FileSystemSyncAccessHandle.prototype;
      FileSystemSyncAccessHandle.prototype.write = function (bytes, options) {
        if (options.at + bytes.length > 4e6) throw new DOMException('Full', 'QuotaExceededError');
        return write.call(this, bytes, options);
      };
    }),
  'a write falls short in silence': (_, site) =>
    patchWorker(site, () => {
      const { write } = FileSystemSyncAccessHandle.prototype;
      FileSystemSyncAccessHandle.prototype.write = function (bytes, options) {
        return write.call(this, bytes.subarray(0, Math.max(0, 4e6 - options.at)), options);
      };
    }),
};

for (const [name, fill] of Object.entries(FULL_STORAGE)) {
  test(`when ${name}, the model runs from memory and others are unharmed`, async ({ page, site, host }) => {
    const [kept, unstored] = [host.serve('/a.gguf', MODEL), host.serve('/b.gguf', OTHER_MODEL)];
    await load(page, kept);
    await fill(page, site);

    expect(await load(page, unstored, { sha256: sha256Of(OTHER_MODEL) })).toEqual({ stored: false });
    expect(host.downloads.at(-1).from).toBeGreaterThan(0);
    expect(await list(page, { partial: true })).toMatchObject([{ source: kept }]);
    expect(await storedHashes(page)).toEqual([sha256Of(MODEL)]);
    host.outage = 'reset';
    expect(await load(page, kept)).toEqual({ stored: true });
  });
}

test('a model that fits neither the quota nor memory gives the bytes needed', async ({ page, site, host }) => {
  await patchWorker(site, () => {
    FileSystemSyncAccessHandle.prototype.write = () => 0;
    Blob.prototype.arrayBuffer = () => Promise.reject(new DOMException('No room', 'NotReadableError'));
  });
  const url = host.serve('/m.gguf', MODEL);
  expect(await load(page, url)).toEqual(failure('quota-exceeded', `needs ${MODEL.length} bytes`));
  expect(await storedFiles(page)).toEqual({});
});

for (const [name, withoutStorage] of Object.entries({
  'has no OPFS': () => delete StorageManager.prototype.getDirectory,
  'refuses OPFS': () => {
    StorageManager.prototype.getDirectory = () => Promise.reject(new DOMException('Private', 'SecurityError'));
  },
})) {
  test(`a browser that ${name} runs the model from memory, and says so`, async ({ page, site, host }) => {
    const url = host.serve('/m.gguf', MODEL);
    await patchWorker(site, withoutStorage);
    expect(await load(page, url)).toEqual({ stored: false });
    expect(await storedFiles(page)).toEqual({});

    await page.evaluate(withoutStorage);
    expect(await inspect(page, url)).toEqual({ cached: false, cachedBytes: 0, size: MODEL.length });
    expect(await list(page)).toEqual([]);
    await remove(page, url);
  });
}

test('a failing disk gives a typed error', async ({ page, site, host }) => {
  await patchWorker(site, () => {
    FileSystemSyncAccessHandle.prototype.flush = () => {
      throw new DOMException('Bad sector', 'UnknownError');
    };
  });
  expect(await load(page, host.serve('/m.gguf', MODEL))).toEqual(failure('storage-failed', 'Bad sector'));
  expect(await list(page)).toEqual([]);
});

test('persistent storage is asked for, and no load waits for the answer', async ({ page, host }) => {
  await page.evaluate(() => {
    navigator.storage.persist = () => new Promise(() => Object.assign(window, { asked: true }));
  });
  expect(await load(page, host.serve('/m.gguf', MODEL))).toEqual({ stored: true });
  expect(await page.evaluate(() => window.asked)).toBe(true);
});
