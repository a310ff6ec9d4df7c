// Node has no OPFS, so nothing is cached here. The browser tests cover what is stored.
import { afterAll, expect, test } from 'vitest';
import { ModelServer } from '../../e2e/store/model-server.js';
import { inspectModel, listModels, removeModel } from './catalog.js';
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

test.each([
  ['inspectModel', () => inspectModel(new Blob([MODEL]), { tokn: 'hf_x' }), 'token'],
  ['listModels', () => listModels({ partials: true }), 'partial'],
  ['removeModel', () => removeModel('acme/m', { hubURL: host.origin }), 'hubUrl'],
])('%s refuses an unknown option, and names the right one', async (_, call, meant) => {
  await expect(call()).rejects.toMatchObject({
    code: 'invalid-option',
    message: expect.stringContaining(`\`${meant}\``),
  });
});
