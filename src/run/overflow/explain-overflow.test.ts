import { expect, test } from 'vitest';
import { scripted } from '../testing/harness.js';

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
