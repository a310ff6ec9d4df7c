import { expect, test } from 'vitest';
import { openaiFetch } from '../../adapters/openai/index.js';
import { scripted } from '../testing/harness.js';

const image = { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } };
const shown = { role: 'user', content: [{ type: 'text', text: 'Look' }, image] };
const seen = { role: 'assistant', content: 'A cat.' };
const screenshot = [
  { role: 'user', content: 'Look' },
  { role: 'assistant', tool_calls: [{ id: 'a', type: 'function', function: { name: 'shoot', arguments: '{}' } }] },
  { role: 'tool', tool_call_id: 'a', content: [image] },
];

test.each([
  ['an answered message', [shown, seen]],
  ['a message that was never answered', [shown]],
  ["a tool's result", screenshot],
])('a model that sees no images reads a note for one in %s', async (_, messages) => {
  const { model, prompts, turns } = scripted(['Fine.']);
  const chat = model.chat({ messages });
  expect((await chat.send('And now?').result).text).toBe('Fine.');
  expect([prompts[0], turns[0].images]).toEqual([expect.stringMatching(/Look.*cannot see.*And now/s), []]);
  expect(chat.messages.slice(0, messages.length)).toEqual(messages);
  await expect(Promise.all([chat.countTokens(), chat.prepare()])).resolves.toHaveLength(2);
});

test('so does one behind an adapter', async () => {
  const { model, prompts } = scripted(['Fine.']);
  const body = JSON.stringify({ model: 'local', messages: [shown, seen, { role: 'user', content: 'And now?' }] });
  const response = await openaiFetch(model)('https://local.invalid/v1/chat/completions', { method: 'POST', body });
  expect([response.status, prompts[0]]).toEqual([200, expect.stringContaining('cannot see')]);
});

test('it still refuses an image in the message that it is to answer', async () => {
  const chat = scripted([]).model.chat({ messages: [shown] });
  expect((await chat.send(null).result).error.code).toBe('unsupported-content');
});
