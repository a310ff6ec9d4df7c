import { convertToModelMessages, generateText, Output, readUIMessageStream, stepCountIs, streamText, tool } from 'ai';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { call, collect, scripted } from '../../run/testing/harness.js';
import { scriptedModel } from '../test/index.js';
import { ScriptedEngine } from '../test/scripted-engine.js';
import { createScriptedModel } from '../test/scripted-model.js';
import { languageModel } from './index.js';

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
    providerOptions: { toolmask: { minP: 0.1, mirostat: 2 }, openai: { store: false } },
  });
  expect(model.requests[0].prompt).toMatch(/From the model.*From the tool/s);
  expect(warnings.map(({ feature }) => feature)).toEqual([
    'providerOptions.toolmask.mirostat',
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
      onInputDelta: ({ inputTextDelta }) => heard.push(inputTextDelta),
      onInputAvailable: () => heard.push('available'),
    });
    const model = scriptedModel([{ reasoning: 'Look it up.', calls: [{ name: 'tide', input: { port: 'Pula' } }] }]);
    const result = await run({ model: languageModel(model), prompt: 'Tide?', tools: { tide } });
    const { outputTokens, outputTokenDetails } = await result.usage;

    expect(model.requests[0].prompt).toContain('Dubrovnik');
    expect(heard.join('')).toBe(run === streamText ? 'start{"port":"Pula"}available' : 'startavailable');
    expect(outputTokenDetails).toEqual({ reasoningTokens: 11, textTokens: outputTokens - 11 });
  },
);

test('generateText retries an invalid call that follows some text, and leaves no trace of it', async () => {
  const reply = (text, port) => ({ text, calls: [{ name: 'tide', input: { port } }] });
  const model = languageModel(scriptedModel([reply('One sec.', 5), reply('Now.', 'Pula')]));
  const tools = { tide: tool({ inputSchema: z.object({ port: z.string() }) }) };
  const { text, toolCalls } = await generateText({ model, prompt: 'Tide?', tools });
  expect([text, toolCalls.map(({ input }) => input)]).toEqual(['Now.', [{ port: 'Pula' }]]);
});

test('generateText retries an invalid object', async () => {
  const model = languageModel(scriptedModel([{ object: { metres: 'two' } }, { object: { metres: 2 } }]));
  const output = Output.object({ schema: z.object({ metres: z.number() }) });
  expect((await generateText({ model, prompt: 'Tide?', output })).output).toEqual({ metres: 2 });
});

test('an unknown default is refused at once', () => {
  const refusal = { code: 'invalid-option', message: expect.stringContaining('`maxTokens`') };
  expect(() => languageModel(scriptedModel([]), { maxOutputTokens: 9 })).toThrow(expect.objectContaining(refusal));
});

test('sampling settings reach the engine, and `providerOptions.toolmask` has the rest', async () => {
  const model = scriptedModel(['One. Two.']);
  const settings = { topK: 3, topP: 0.5, presencePenalty: 1, frequencyPenalty: -1, seed: 7, temperature: 0 };
  const { text, warnings } = await generateText({
    model: languageModel(model, { topK: 9, minP: 0.3 }),
    prompt: 'Count',
    ...settings,
    stopSequences: ['.'],
    providerOptions: { toolmask: { minP: 0.1 } },
  });
  expect([text, warnings]).toEqual(['One', []]);
  expect(model.requests[0]).toMatchObject({ ...settings, minP: 0.1 });
});

test('takes a promise of a model, or a function that it calls on first need', async () => {
  const load = vi.fn(async () => scriptedModel(() => 'Hello'));
  const models = [languageModel(Promise.resolve(scriptedModel(() => 'Hello'))), languageModel(load)];
  expect(load).not.toHaveBeenCalled();
  for (const model of models) {
    expect((await generateText({ model, prompt: 'Hi' })).text).toBe('Hello');
    expect(await streamText({ model, prompt: 'Hi' }).text).toBe('Hello');
    expect(model.modelId).toBe('scripted');
  }
  expect(load).toHaveBeenCalledOnce();
});

describe("a call's input", () => {
  const tools = [{ type: 'function', name: 'note', inputSchema: { properties: { text: { minLength: 5 } } } }];
  const prompt = [user({ type: 'text', text: 'Note it.' })];
  const note = (text) => call('note', { text });
  const partsFor = async (replies, options) =>
    collect((await languageModel(scripted(replies).model).doStream({ prompt, tools, ...options })).stream);
  const kinds = (parts) =>
    parts.map(({ type }) => type.replace('tool-', '')).filter((type, at, all) => type !== all[at - 1]);

  test('arrives while the model is still writing it', async () => {
    let goOn;
    const held = new Promise((resolve) => (goOn = resolve));
    const [start, end] = note('Dear Ana').split('Ana');
    const { stream } = await languageModel(scripted([[start, () => held, `Ana${end}`]]).model).doStream({
      prompt,
      tools,
    });
    const pieces = [];
    for await (const part of stream) if (part.type === 'tool-input-delta' && pieces.push(part.delta)) goOn();
    expect(pieces).toEqual(['{"text":"Dear ', 'Ana', '"}']);
  });

  test('is not handed over if a later call is cut off', async () => {
    const parts = await partsFor([[...(note('First') + note('Second'))]], {
      maxOutputTokens: 2 * note('First').length - 9,
    });
    expect(kinds(parts)).not.toContain('call');
    expect(parts.at(-1).finishReason.unified).toBe('length');
  });

  test('starts again under the same id when its turn is retried', async () => {
    const parts = await partsFor([[...note('No')], [...note('Long enough')]]);
    const attempt = ['input-start', 'input-delta', 'input-end'];
    expect(kinds(parts)).toEqual(['stream-start', ...attempt, ...attempt, 'call', 'finish']);
    expect(new Set(parts.flatMap(({ id, toolCallId }) => id ?? toolCallId ?? [])).size).toBe(1);
    expect(parts.at(-2).input).toBe('{"text":"Long enough"}');
  });
});

describe('a long result', () => {
  const called = { toolCallId: 'a', toolName: 'rows' };
  const value = Array.from({ length: 2000 }, (_, id) => ({ id }));
  const prompt = [
    user({ type: 'text', text: 'List them.' }),
    { role: 'assistant', content: [{ type: 'tool-call', ...called, input: {} }] },
    { role: 'tool', content: [{ type: 'tool-result', ...called, output: { type: 'json', value } }] },
  ];
  const later = [
    ...prompt,
    { role: 'assistant', content: [{ type: 'text', text: 'Many.' }] },
    user({ type: 'text', text: 'And?' }),
  ];

  test('is shortened with a warning, in the same way for later messages, so that the cache holds', async () => {
    const model = scriptedModel(() => 'Many.', { contextSize: 3000 });
    const adapter = languageModel(model);
    const warnings = [{ type: 'other', message: expect.stringContaining('"rows"') }];
    expect((await adapter.doGenerate({ prompt })).warnings).toEqual(warnings);
    const [start] = await collect((await adapter.doStream({ prompt: structuredClone(later) })).stream);
    expect(start.warnings).toEqual(warnings);
    const [first, second] = model.requests.map((request) => request.prompt);
    expect(first).toContain('of 2000 items are left out');
    expect(second.startsWith(first)).toBe(true);
  });

  test("is named in the error under overflow: 'fail'", async () => {
    const adapter = languageModel(scriptedModel([], { contextSize: 3000 }), { overflow: 'fail' });
    await expect(adapter.doGenerate({ prompt: later })).rejects.toMatchObject({
      code: 'context-overflow',
      tool: 'rows',
    });
  });
});

describe('a call that the model gives up', () => {
  const execute = vi.fn();
  const tools = { tide: tool({ inputSchema: z.object({ port: z.enum(['North']) }), execute }) };
  const refused = [...`Looking.${call('tide', { port: 'West' })}`];

  async function uiMessage(result) {
    return (await collect(readUIMessageStream({ stream: result.toUIMessageStream() }))).at(-1);
  }
  const states = ({ parts }) => parts.filter(({ type }) => type === 'tool-tide').map(({ state }) => state);

  test('is settled in the UI, runs nothing, and stays out of later prompts', async () => {
    const { model, prompts } = scripted([refused, 'There is no such port.', 'Bye.', 'Bye.']);
    const local = languageModel(model);
    const result = streamText({ model: local, tools, prompt: 'Tide?', stopWhen: stepCountIs(5) });
    const message = await uiMessage(result);
    expect(states(message)).toEqual(['output-error']);
    expect(await result.text).toBe('Looking.\n\nThere is no such port.');
    expect(await result.toolCalls).toEqual([]);
    expect(execute).not.toHaveBeenCalled();

    for (const history of [await convertToModelMessages([message]), (await result.response).messages]) {
      const messages = [{ role: 'user', content: 'Tide?' }, ...history, { role: 'user', content: 'Thanks' }];
      await generateText({ model: local, tools, messages });
      expect(prompts.at(-1)).toContain('no such port');
      expect(prompts.at(-1)).not.toMatch(/<tool_call>|Nothing ran/);
    }
  });

  test.each([
    ['is cut off', { maxOutputTokens: refused.length - 20 }],
    ['runs out of retries', { providerOptions: { toolmask: { maxRetries: 0 } } }],
  ])('is settled if the turn %s', async (_, options) => {
    const model = languageModel(scripted([refused]).model);
    const result = streamText({ model, tools, prompt: 'Tide?', onError() {}, ...options });
    expect(states(await uiMessage(result))).toEqual(['output-error']);
  });
});
