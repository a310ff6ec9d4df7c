import { rm } from 'node:fs/promises';
import { createOfflineApp, run } from '../package/install.js';
import { expect, granitePath, test } from './fixtures.js';

test('the installed tarball makes a call in Node with Granite', async () => {
  const path = await granitePath();
  const { app } = await createOfflineApp();
  const inputs = JSON.parse(
    await run(app, process.execPath, 'in-node.js', path).finally(() => rm(app, { recursive: true })),
  );
  expect(inputs).toEqual([{ room: 'hall', level: expect.any(Number) }]);
});
