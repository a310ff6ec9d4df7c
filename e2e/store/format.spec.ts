// These entries are laid out by hand from docs/reference/storage.md. Version 1 is on users' disks: do not change them to fit the code.

import { expect, inspect, list, load, MODEL, percent, remove, storedFiles, storedHashes, test } from './fixtures.js';
import { sha256Of } from './model-server.js';

const idOf = (source) => sha256Of(Buffer.from(source));

/** Writes an entry. A number stands for that many bytes from the start of the model, and an object for its JSON. */
async function writeEntry(page, host, id, files) {
  await page.evaluate(
    async ([id, files, modelUrl]) => {
      const model = await (await fetch(modelUrl)).blob();
      const store = await (await navigator.storage.getDirectory()).getDirectoryHandle('toolmask', { create: true });
      const entry = await store.getDirectoryHandle(id, { create: true });
      for (const [name, content] of Object.entries(files)) {
        const stream = await (await entry.getFileHandle(name, { create: true })).createWritable();
        if (typeof content === 'number') await stream.write(model.slice(0, content));
        else await stream.write(typeof content === 'string' ? content : JSON.stringify(content));
        await stream.close();
      }
    },
    [id, files, host.serve('/seed.gguf', MODEL)],
  );
  host.log.length = 0;
}

test('a version 1 model loads with no request', async ({ page, host }) => {
  const sha256 = sha256Of(MODEL);
  await writeEntry(page, host, 'cdb430ccc8ad986926236dcd88e897e7578c259ee8022a06046e4654ea8c1f06', {
    'model.json': `{"version":1,"source":"acme/tiny:Q8_0","files":[{"name":"weights.gguf",
      "url":"https://huggingface.co/acme/tiny/resolve/main/tiny-Q8_0.gguf","size":${MODEL.length},"sha256":"${sha256}"}]}`,
    'weights.gguf': MODEL.length,
  });
  const size = MODEL.length;
  expect(await list(page)).toEqual([{ source: 'acme/tiny:Q8_0', cached: true, cachedBytes: size, size }]);
  expect(await load(page, 'acme/tiny:Q8_0', { hubUrl: host.origin, sha256 })).toEqual({ stored: true });
  expect(host.log).toEqual([]);
});

test('a version 1 model under a signed URL is found by that URL, and by a new signature', async ({ page, host }) => {
  const [old, renewed] = ['old', 'new'].map((each) => `${host.serve('/m.gguf', MODEL)}?X-Amz-Signature=${each}`);
  const files = [{ name: 'weights.gguf', url: old, size: MODEL.length }];
  await writeEntry(page, host, idOf(old), {
    'model.json': { version: 1, source: old, files },
    'weights.gguf': MODEL.length,
  });
  expect(await list(page)).toMatchObject([{ source: old, cached: true }]);
  expect(await load(page, old)).toEqual({ stored: true });
  expect(await load(page, renewed, { sha256: sha256Of(MODEL) })).toEqual({ stored: true });
  expect(await inspect(page, renewed)).toMatchObject({ cached: true });
  expect(host.log).toEqual([]);
  await remove(page, old);
  expect(await storedFiles(page)).toEqual({});
});

test('a version 1 model under the label `latest` is found', async ({ page, host }) => {
  const source = 'acme/tiny:LATEST';
  const files = [{ name: 'weights.gguf', url: `${host.origin}/tiny-latest.gguf`, size: MODEL.length }];
  await writeEntry(page, host, idOf(source), {
    'model.json': { version: 1, source, files },
    'weights.gguf': MODEL.length,
  });
  expect(await inspect(page, 'acme/tiny:latest', { hubUrl: host.origin })).toMatchObject({ cached: true });
  await remove(page, source);
  expect(await storedFiles(page)).toEqual({});
});

test('a version 1 download resumes, and becomes a version 1 model', async ({ page, host }) => {
  const url = host.serve('/m.gguf', MODEL, { etag: '"one"' });
  const file = { name: 'weights.gguf', url, size: MODEL.length };
  await writeEntry(page, host, idOf(url), {
    'download.json': { version: 1, source: url, files: [{ ...file, etag: '"one"' }] },
    'weights.gguf': percent(40),
  });
  expect(await load(page, url)).toEqual({ stored: true });
  expect(host.log).toMatchObject([{ from: percent(40) }]);
  expect(await storedFiles(page)).toEqual({
    [`toolmask/${idOf(url)}/model.json`]: JSON.stringify({ version: 1, source: url, files: [file] }),
    [`toolmask/${idOf(url)}/weights.gguf`]: sha256Of(MODEL),
  });
});

for (const manifest of ['model.json', 'download.json']) {
  test(`an entry whose ${manifest} has a later version is left untouched`, async ({ page, host }) => {
    const url = host.serve('/m.gguf', MODEL);
    await writeEntry(page, host, idOf(url), { [manifest]: { version: 2, blocks: ['0.bin'] }, '0.bin': 'unknown' });
    const before = await storedFiles(page);

    expect(await list(page, { partial: true })).toEqual([]);
    expect(await inspect(page, url)).toMatchObject({ cached: false, cachedBytes: 0 });
    expect(await load(page, url)).toEqual({ stored: false });
    await expect(remove(page, url)).rejects.toThrow('later release');
    expect(await storedFiles(page)).toEqual(before);
  });
}

for (const [damage, files] of Object.entries({
  'a torn manifest': { 'model.json': '{"version":1,"sour', 'weights.gguf': MODEL.length },
  'a missing file': {},
  'a shortened file': { 'weights.gguf': percent(90) },
  'an overwritten file': { 'weights.gguf': 'x'.repeat(MODEL.length) },
})) {
  test(`an entry with ${damage} is downloaded again`, async ({ page, host }) => {
    const url = host.serve('/m.gguf', MODEL);
    const manifest = { version: 1, source: url, files: [{ name: 'weights.gguf', url, size: MODEL.length }] };
    await writeEntry(page, host, idOf(url), { 'model.json': manifest, ...files });
    expect(await load(page, url)).toEqual({ stored: true });
    expect(await storedHashes(page)).toEqual([sha256Of(MODEL)]);
  });
}
