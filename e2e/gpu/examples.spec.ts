import { choices, openTaught, TAUGHT } from '../engine/taught-chat.js';
import { expect, test } from './fixtures.js';

test('examples choose the tool on WebGPU', { tag: '@slow' }, async ({ page, modelUrl }) => {
  await openTaught(page, modelUrl, { device: 'webgpu' });
  expect(await choices(page)).toEqual(TAUGHT);
});
