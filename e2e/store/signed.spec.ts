import {
  expect,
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
import { sha256Of } from './model-server.js';

const sha256 = sha256Of(MODEL);
const signed = (url, signature) => `${url}?X-Amz-Date=${signature}&X-Amz-Signature=secret${signature}`;

test('new signatures resume and find one copy, and none is stored', async ({ page, host }) => {
  const url = host.serve('/m.gguf', MODEL, { pauseAt: percent(40) });
  const { outcome } = await loadUpTo(page, signed(url, 1), percent(40), { sha256 });
  const duringDownload = await storedFiles(page);
  await page.evaluate(() => window.abortLoad());
  await outcome;

  for (const signature of [2, 3])
    expect(await load(page, signed(url, signature), { sha256 })).toEqual({ stored: true });
  expect(host.log.map(({ from }) => from)).toEqual([undefined, percent(40)]);
  expect(await list(page)).toMatchObject([{ source: url }]);
  expect(JSON.stringify([duringDownload, await storedFiles(page)])).not.toContain('secret');
  expect(await inspect(page, signed(url, 4))).toMatchObject({ cached: true });
  await remove(page, signed(url, 5));
  expect(await storedFiles(page)).toEqual({});
});

test('with no hash, a new signature costs one byte, and a new file replaces the old', async ({ page, host }) => {
  const url = host.serve('/m.gguf', MODEL);
  for (const signature of [1, 1, 2]) expect(await load(page, signed(url, signature))).toEqual({ stored: true });
  expect(host.log.map(({ sent }) => sent)).toEqual([MODEL.length, 1]);

  host.serve('/m.gguf', OTHER_MODEL);
  expect(await load(page, signed(url, 3))).toEqual({ stored: true });
  host.outage = 'reset';
  expect(await load(page, signed(url, 4))).toEqual({ stored: true });
  expect(await storedHashes(page)).toEqual([sha256Of(OTHER_MODEL)]);
});

test('any other query is another model, unless the hash is the same', async ({ page, host }) => {
  const url = host.serve('/download', MODEL);
  for (const ticket of [1, 2])
    expect(await load(page, `${url}?ticket=${ticket}`, { sha256 })).toEqual({ stored: true });
  expect(host.log).toHaveLength(1);
  host.serve('/download', OTHER_MODEL);
  await load(page, `${url}?ticket=3`);
  expect((await storedHashes(page)).sort()).toEqual([MODEL, OTHER_MODEL].map(sha256Of).sort());
});
