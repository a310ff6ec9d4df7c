import { readFileSync } from 'node:fs';
import { transformWithOxc } from 'vite';
import { expect, test } from 'vitest';
import { ToolmaskError } from '../../errors.js';
import { createChat } from '../../model/create-chat.js';
import { scripted } from '../testing/harness.js';

test("the manual's getModel shares one model, and recovers from a failed load, a death and a disposal", async () => {
  const page = readFileSync(new URL('../../../docs/reference/chat.md', import.meta.url), 'utf8');
  const recipe = page.split('```').find((block) => block.includes('createChat(getModel)'));
  const { code } = await transformWithOxc(recipe.replace(/^ts$|^import .*$|^export /gm, ''), 'recipe.ts');
  const loads = [];
  async function loadModel() {
    if (loads.push(scripted(() => 'Hello')) === 1) throw new ToolmaskError('network-unavailable', 'Offline.');
    return loads.at(-1).model;
  }
  const run = new Function('createChat', 'loadModel', `${code}; return { chat, getModel };`);
  const { chat, getModel } = run(createChat, loadModel);
  const send = async () => (await chat.send('Hi').result).status;

  expect([await send(), await send()]).toEqual(['failed', 'answered']);
  loads[1].engine.close(new ToolmaskError('engine-failed', 'The worker has died.'));
  expect(await send()).toBe('answered');
  await (await getModel()).dispose();
  expect([await send(), loads.length]).toEqual(['answered', 4]);
});
