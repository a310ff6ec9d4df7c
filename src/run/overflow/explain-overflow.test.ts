import { expect, test } from 'vitest';
import { tool } from '../../plan/tools/tool.js';
import { call, scripted } from '../testing/harness.js';

async function overflow(toolCount, message) {
  const tools = Object.fromEntries(
    Array.from({ length: toolCount }, (_, at) => [`tool${at}`, { description: 'Does.' }]),
  );
  const { error } = await scripted([], { contextSize: 2000 }).model.chat({ tools }).send(message).result;
  expect(error.code).toBe('context-overflow');
  return error.message;
}

test('an overflow that the tools cause says so, and points to toolmask/select', async () => {
  expect(await overflow(40, 'Hi')).toMatch(/^The tools take \d{4} tokens.*toolmask\/select/);
});

test('one that a message causes does not', async () => {
  expect(await overflow(1, 'Hi '.repeat(999))).not.toContain('tools take');
});

test('a reply that runs on is not blamed on a result that was shortened to fit', async () => {
  const endless = Array.from({ length: 3000 }, (_, at) => `${at} `);
  const { model, prompts } = scripted([call('dump'), endless, endless, endless], { contextSize: 2000 });
  const tools = { dump: tool({ execute: () => 'z '.repeat(9000) }) };
  const { error } = await model.chat({ tools }).send('Dump').result;
  expect(prompts[1]).toContain('Too long to show');
  expect(error).toMatchObject({ code: 'context-overflow', tool: undefined });
  expect(error.message).toMatch(/^The reply was cut off/);
});
