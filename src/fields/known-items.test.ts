import { expect, test } from 'vitest';
import { fields, pick, quote } from '../fields.js';
import { calling, chatWith } from './testing/chats.js';

test.each([
  ['Push ring the bank back', 'act', 0.4 / 0.55],
  ['Push the bank thing back', 'act', 0.4 / 0.7],
  ['Feed the cat', 'add', 0.6],
])('where the examples lean towards adding, "%s" goes to %s', async (text, name, confidence) => {
  const add = { input: fields({ title: quote() }), examples: [], execute: () => 'ok', reply: () => 'Added.' };
  const script = [calling(name, name === 'add' ? { title: text } : { task: 'bank' })];
  const { chat, model } = chatWith({ task: pick(['Ring the bank']) }, script, { tools: { add } });
  model.internals.engine.choose = async () => ({ chances: [0.4, 0.6, 0], readTokens: 0 });
  expect((await chat.send(text).result).calls).toMatchObject([{ name, confidence: expect.closeTo(confidence) }]);
});
