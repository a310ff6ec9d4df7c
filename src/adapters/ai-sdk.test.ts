import { expect, test } from 'vitest';
import { ScriptedEngine } from '../run/scripted-engine.js';
import { createScriptedModel } from '../run/scripted-model.js';
import { languageModel } from './ai-sdk.js';

/** The turn that the engine gets for a prompt. */
async function turnFor(prompt) {
  const turns = [];
  const engine = new ScriptedEngine(async function* (turn) {
    turns.push(turn);
    yield 'A cat.';
  }, 2000);
  await languageModel(createScriptedModel(engine, true)).doGenerate({ prompt });
  return turns[0];
}

const file = (data, mediaType = 'image/png') => ({ type: 'file', mediaType, data });
const user = (...content) => ({ role: 'user', content });

test.each([
  ['bytes', { type: 'data', data: Uint8Array.of(0x89, 0x50, 0xff) }, 'data:image/png;base64,iVD/'],
  ['base64', { type: 'data', data: 'iVD/' }, 'data:image/png;base64,iVD/'],
  ['a URL', { type: 'url', url: new URL('https://example.com/cat.png') }, 'https://example.com/cat.png'],
])('an image given as %s reaches the engine, at its place in the text', async (_, data, url) => {
  const turn = await turnFor([user({ type: 'text', text: 'Is' }, file(data), { type: 'text', text: 'a cat?' })]);
  expect(turn.images).toEqual([url]);
  expect(turn.prompt).toContain('Is<__media__>a cat?');
});

test("an image in a tool's result reaches the engine", async () => {
  const call = { toolCallId: 'a', toolName: 'photo' };
  const output = { type: 'content', value: [file({ type: 'data', data: 'iVD/' })] };
  const turn = await turnFor([
    user({ type: 'text', text: 'Look.' }),
    { role: 'assistant', content: [{ type: 'tool-call', ...call, input: {} }] },
    { role: 'tool', content: [{ type: 'tool-result', ...call, output }] },
  ]);
  expect(turn.images).toEqual(['data:image/png;base64,iVD/']);
  expect(turn.prompt).toContain('tool\n<__media__>');
});

test.each([
  ['a PDF', file({ type: 'data', data: 'JVBE' }, 'application/pdf')],
  ["another provider's reference", file({ type: 'reference', reference: { openai: 'file-1' } })],
])('%s is refused', async (_, part) => {
  await expect(turnFor([user(part)])).rejects.toMatchObject({ code: 'unsupported-content' });
});
