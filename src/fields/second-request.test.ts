import { expect, test, vi } from 'vitest';
import { fields, pick, quote } from '../fields.js';
import { calling, chatWith } from './testing/chats.js';

/** The tools are `act`, which finishes a task, and `add`. The first choice is `add`, and the next has these chances. */
async function sent(text, chances, title = 'clean the feeder') {
  const add = { input: fields({ title: quote() }), examples: [], execute: () => 'ok', reply: () => 'Added.' };
  const script = [calling('add', { title }), calling('act', { task: 'birdseed' })];
  const { chat, model, ran } = chatWith({ task: pick(['Buy birdseed', 'Fix feeder']) }, script, { tools: { add } });
  const choose = vi.fn(async () => ({ chances, readTokens: 0 }));
  model.internals.engine.choose = choose.mockResolvedValueOnce({ chances: [0, 1, 0], readTokens: 0 });
  const result = await chat.send(text).result;
  return {
    text: result.error ?? result.text,
    ran,
    asked: choose.mock.calls.slice(1).map(([, { message }]) => message),
  };
}

test.each([
  ['Bought the birdseed, now add clean the feeder', 'Bought the birdseed,'],
  ['Add clean the feeder and tick off the birdseed', 'and tick off the birdseed'],
])('the request that was dropped from "%s" is made', async (text, words) => {
  expect(await sent(text, [0.9, 0, 0.1])).toEqual({
    text: 'Added.\nDone.',
    ran: [{ task: 'Buy birdseed' }],
    asked: [words],
  });
});

test.each([[[0.6, 0, 0.4]], [[0, 0.9, 0.1]], [[0, 0, 1]]])('and not with chances of %j', async (chances) => {
  expect(await sent('The birdseed is mouldy, add clean the feeder', chances)).toMatchObject({
    text: 'Added.',
    ran: [],
  });
});

test('words that name nothing new cost no second choice', async () => {
  expect(await sent('It is filthy, so add clean the feeder', [1, 0, 0])).toEqual({
    text: 'Added.',
    ran: [],
    asked: [],
  });
});
