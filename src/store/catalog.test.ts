// Node has no OPFS, so nothing is cached here. The browser tests cover what is stored.
import { afterAll, expect, test } from 'vitest';
import { ModelServer } from '../../e2e/support/model-server.js';
import { inspectModel, removeModel } from './catalog.js';
import { tinyGguf } from './testing/ggufs.js';

const MODEL = tinyGguf();
const host = await ModelServer.start();

afterAll(() => host.close());

test('a URL object names a model, as it does for loadModel', async () => {
  const url = new URL(host.serve('/m.gguf', MODEL), host.origin);
  expect(await inspectModel(url)).toEqual({ cached: false, cachedBytes: 0, size: MODEL.length });
  await expect(removeModel(url)).resolves.toBeUndefined();
  expect(host.bytesSent).toBe(0);
});

test('null stands for no options', async () => {
  expect(await inspectModel(host.serve('/m.gguf', MODEL), null)).toMatchObject({ size: MODEL.length });
});
