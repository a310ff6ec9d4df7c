import { generateText, Output, streamText, tool } from 'ai';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { ScriptedEngine } from '../run/scripted-engine.js';
import { createScriptedModel } from '../run/scripted-model.js';
import { languageModel } from './ai-sdk.js';
import { scriptedModel } from './test.js';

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
  ['text in an unnamed encoding', file({ type: 'data', data: Uint8Array.of(0x63, 0xe9, 0x21) }, 'text/plain')],
  ['an archive', file({ type: 'data', data: 'UEsDBA==' }, 'application/zip')],
  ["another provider's reference", file({ type: 'reference', reference: { openai: 'file-1' } })],
])('%s is refused', async (_, part) => {
  await expect(turnFor([user(part)])).rejects.toMatchObject({ code: 'unsupported-content' });
});

const TEXT = 'Café, 3 €';

test.each([
  ['text/plain', Buffer.from(TEXT)],
  ['text/markdown', Buffer.from(TEXT).toString('base64')],
  ['application/json', `data:application/json;base64,${Buffer.from(TEXT).toString('base64')}`],
  ['application/octet-stream', Buffer.from(`\ufeff${TEXT}`)],
  ['text/csv', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ['text/plain; charset=iso-8859-15', Buffer.from(TEXT.replace('€', '\xa4'), 'latin1')],
])('the text of a %s file is in the prompt, under its name', async (mediaType, data) => {
  const model = scriptedModel(['ok']);
  const messages = [user({ type: 'file', mediaType, data, filename: 'menu' })];
  await generateText({ model: languageModel(model), messages });
  expect(model.requests[0].prompt).toContain(`[file: menu]\n${TEXT}`);
});

test("a text file in a tool's result or an answer is in the prompt, and what cannot be is warned of", async () => {
  const text = (words) => file({ type: 'data', data: btoa(words) }, 'text/plain');
  const call = { toolCallId: 'a', toolName: 'read' };
  const output = { type: 'content', value: [text('From the tool'), { type: 'custom' }] };
  const model = scriptedModel(['ok']);
  const { warnings } = await languageModel(model).doGenerate({
    prompt: [
      user({ type: 'text', text: 'Read.' }),
      {
        role: 'assistant',
        content: [
          text('From the model'),
          file({ type: 'data', data: 'iVD/' }),
          { type: 'tool-call', ...call, input: {} },
        ],
      },
      { role: 'tool', content: [{ type: 'tool-result', ...call, output }] },
    ],
    providerOptions: { toolmask: { minP: 0.1 }, openai: { store: false } },
  });
  expect(model.requests[0].prompt).toMatch(/From the model.*From the tool/s);
  expect(warnings.map(({ feature }) => feature)).toEqual([
    'providerOptions.toolmask.minP',
    "an assistant's image/png files",
    'custom parts',
  ]);
});

test("an output's name and description are in the prompt", async () => {
  const model = scriptedModel([{ object: { metres: 2 } }]);
  const output = Output.object({
    schema: z.object({ metres: z.number() }),
    name: 'tide_report',
    description: 'For sailors.',
  });
  expect((await generateText({ model: languageModel(model), prompt: 'Tide?', output })).output).toEqual({ metres: 2 });
  expect(model.requests[0].prompt).toMatch(/tide_report.*For sailors\./);
});

test.each(Object.entries({ generateText, streamText }))(
  '%s honours examples and input callbacks, and counts reasoning',
  async (_, run) => {
    const heard = [];
    const tide = tool({
      inputSchema: z.object({ port: z.string() }),
      inputExamples: [{ input: { port: 'Dubrovnik' } }],
      onInputStart: () => heard.push('start'),
      onInputDelta: ({ inputTextDelta }) => heard.push(JSON.parse(inputTextDelta).port),
      onInputAvailable: () => heard.push('available'),
    });
    const model = scriptedModel([{ reasoning: 'Look it up.', calls: [{ name: 'tide', input: { port: 'Pula' } }] }]);
    const result = await run({ model: languageModel(model), prompt: 'Tide?', tools: { tide } });
    const { outputTokens, outputTokenDetails } = await result.usage;

    expect(model.requests[0].prompt).toContain('Dubrovnik');
    expect(heard).toEqual(run === streamText ? ['start', 'Pula', 'available'] : ['start', 'available']);
    expect(outputTokenDetails).toEqual({ reasoningTokens: 11, textTokens: outputTokens - 11 });
  },
);

test('generateText retries an invalid object', async () => {
  const model = languageModel(scriptedModel([{ object: { metres: 'two' } }, { object: { metres: 2 } }]));
  const output = Output.object({ schema: z.object({ metres: z.number() }) });
  expect((await generateText({ model, prompt: 'Tide?', output })).output).toEqual({ metres: 2 });
});

test('an unknown default is refused at once', () => {
  const refusal = { code: 'invalid-option', message: expect.stringContaining('`maxTokens`') };
  expect(() => languageModel(scriptedModel([]), { maxOutputTokens: 9 })).toThrow(expect.objectContaining(refusal));
});
