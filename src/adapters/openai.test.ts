import OpenAI from 'openai';
import { zodResponseFormat } from 'openai/helpers/zod';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { ToolmaskError } from '../errors.js';
import { acceptsText } from '../mask/testing/walk.js';
import { call, collect, never, scripted } from '../run/testing/harness.js';
import { openaiFetch } from './openai.js';

const parameters = { type: 'object', properties: { port: { type: 'string' } }, required: ['port'] };
const tools = [
  { type: 'function', function: { name: 'tide', description: 'Gets the tide.', parameters } },
  { type: 'function', function: { name: 'moon' } },
];
const asked = { model: 'local', messages: [{ role: 'user', content: 'Tide?' }] };
const north = call('tide', { port: 'North' });
const south = call('tide', { port: 'South' });

function setUp(replies, defaults) {
  const script = scripted(replies, { contextSize: 2000 });
  const client = new OpenAI({ fetch: openaiFetch(script.model, defaults), apiKey: 'unused' });
  return { ...script, client, completions: client.chat.completions };
}

describe.each([
  ['whole', (completions, body) => completions.create(body)],
  [
    'streamed',
    (completions, body) =>
      completions.stream({ ...body, stream_options: { include_usage: true } }).finalChatCompletion(),
  ],
])('a %s completion', (_, complete) => {
  it('makes a tool round trip with parallel calls', async () => {
    const { completions, prompts } = setUp([`<think>Both.</think>One sec.${north}\n${south}`, ['High, ', 'then low.']]);
    const first = await complete(completions, { ...asked, tools });
    const [{ message, finish_reason }] = first.choices;
    expect(finish_reason).toBe('tool_calls');
    expect(message).toMatchObject({ role: 'assistant', content: 'One sec.', reasoning_content: 'Both.' });
    expect(message.tool_calls.map((each) => [each.function.name, JSON.parse(each.function.arguments).port])).toEqual([
      ['tide', 'North'],
      ['tide', 'South'],
    ]);

    const answers = message.tool_calls.map(({ id }, i) => ({
      role: 'tool',
      tool_call_id: id,
      content: ['high', 'low'][i],
    }));
    const second = await complete(completions, {
      ...asked,
      tools,
      messages: [...asked.messages, message, ...answers.reverse()],
    });
    expect(second.choices[0]).toMatchObject({ finish_reason: 'stop', message: { content: 'High, then low.' } });
    expect(second.usage).toMatchObject({
      prompt_tokens: prompts[1].length,
      completion_tokens: 15,
      total_tokens: prompts[1].length + 15,
    });
    expect(prompts[1]).toMatch(/Gets the tide.*North.*South.*high.*low/s);
  });

  it('gives no call from a turn that was cut off', async () => {
    const { completions } = setUp([north + south]);
    const [choice] = (await complete(completions, { ...asked, tools, max_tokens: north.length + 30 })).choices;
    expect([choice.finish_reason, choice.message.tool_calls]).toEqual(['length', undefined]);
  });

  it('retries an invalid call while no text has been sent, and otherwise fails once', async () => {
    const { completions, prompts } = setUp([call('tide'), north, `One sec.${call('tide')}`]);
    expect((await complete(completions, { ...asked, tools })).choices[0].message.tool_calls).toHaveLength(1);
    await expect(complete(completions, { ...asked, tools })).rejects.toMatchObject({ code: 'invalid-input' });
    expect(prompts).toHaveLength(3);
  });

  it.each([
    [{ messages: [{ role: 'user', content: 'x'.repeat(3000) }] }, 'context-overflow'],
    [{ messages: [{ role: 'human', content: 'Hi' }] }, 'invalid-message'],
    [{ messages: [] }, 'invalid-message'],
    [{ n: 2 }, 'invalid-option'],
    [{ stop: ['\n'] }, 'invalid-option'],
    [{ max_tokens: 0 }, 'invalid-option'],
    [{ tools: [{ type: 'custom', custom: { name: 'sql' } }] }, 'invalid-option'],
    [{ tools: [tools[0], tools[0]] }, 'invalid-tool'],
    [{ tools, tool_choice: { type: 'allowed_tools' } }, 'invalid-option'],
    [{ response_format: { type: 'grammar' } }, 'invalid-option'],
    [
      { response_format: { type: 'json_schema', json_schema: { name: 'a', schema: { $ref: '#/b' } } } },
      'invalid-schema',
    ],
  ])('answers bad request %# with 400 and its code', async (body, code) => {
    await expect(complete(setUp([]).completions, { ...asked, ...body })).rejects.toMatchObject({ status: 400, code });
  });
});

it("drives the client's own tool runner", async () => {
  const tide = vi.fn(() => 'high');
  const runnable = { type: 'function', function: { ...tools[0].function, function: tide, parse: JSON.parse } };
  const runner = setUp([north, 'It is high.']).completions.runTools({ ...asked, stream: true, tools: [runnable] });
  expect(await runner.finalContent()).toBe('It is high.');
  expect(tide.mock.calls.map(([input]) => input)).toEqual([{ port: 'North' }]);
});

it.each([
  [{}, [true, true, true, true]],
  [{ tool_choice: null, parallel_tool_calls: false }, [true, true, true, false]],
  [{ tool_choice: 'none' }, [true, false, false, false]],
  [{ tool_choice: 'required' }, [false, true, true, true]],
  [{ tool_choice: { type: 'function', function: { name: 'tide' } } }, [false, false, true, true]],
])('puts %j in the mask', async (body, allowed) => {
  const outputs = ['Hello', call('moon'), north, `${north}\n${south}`];
  const { completions, turns } = setUp([outputs[allowed.indexOf(true)]]);
  await completions.create({ ...asked, tools, ...body });
  expect(outputs.map((text) => acceptsText(turns[0].automaton, text))).toEqual(allowed);
});

it('passes sampling on, over the defaults', async () => {
  const { completions, turns, prompts } = setUp(['ok'], { temperature: 1, maxTokens: 9 });
  await completions.create({
    ...asked,
    temperature: 0,
    seed: 7,
    max_tokens: null,
    stop: null,
    reasoning_effort: 'none',
  });
  expect(turns[0].options).toMatchObject({ temperature: 0, seed: 7, maxTokens: 9 });
  expect(prompts[0]).toMatch(/<\/think>$/);
});

describe('response_format', () => {
  const response_format = zodResponseFormat(z.object({ metres: z.number() }), 'tide');

  it('masks and streams a JSON Schema', async () => {
    const { completions, turns } = setUp([['<think>Hm.</think>{"met', 'res": 1.5}']]);
    const { choices } = await completions.stream({ ...asked, response_format }).finalChatCompletion();
    expect(choices[0].message.parsed).toEqual({ metres: 1.5 });
    expect(['{"metres": 2}', '{"metres": "2"}'].map((text) => acceptsText(turns[0].automaton, text))).toEqual([
      true,
      false,
    ]);
  });

  it('masks any object for json_object', async () => {
    const { completions, turns } = setUp(['{"a": [1]}']);
    const { choices } = await completions.create({ ...asked, response_format: { type: 'json_object' } });
    expect(choices[0].message.content).toBe('{"a": [1]}');
    expect(['{"b": null}', '[1]'].map((text) => acceptsText(turns[0].automaton, text))).toEqual([true, false]);
  });

  it('allows calls, and binds the answer, when there are tools too', async () => {
    const { completions } = setUp([north, 'About one and a half.', '{"metres": 1.5}']);
    const body = { ...asked, tools, response_format };
    expect((await completions.create(body)).choices[0].finish_reason).toBe('tool_calls');
    expect((await completions.create(body)).choices[0].message.content).toBe('{"metres": 1.5}');
  });
});

it('still writes the object when the unseen answer before it is cut off', async () => {
  const { completions } = setUp(['ramble '.repeat(20), '{"a": 1}']);
  const body = { ...asked, tools, response_format: { type: 'json_object' }, max_tokens: 20 };
  expect((await completions.create(body)).choices).toMatchObject([
    { finish_reason: 'stop', message: { content: '{"a": 1}' } },
  ]);
});

describe('stopping', () => {
  it('aborts the generation with the request', async () => {
    const controller = new AbortController();
    const { completions } = setUp([['a', () => controller.abort(), never], 'ready']);
    await expect(completions.create(asked, { signal: controller.signal })).rejects.toBeInstanceOf(
      OpenAI.APIUserAbortError,
    );
    expect((await completions.create(asked)).choices[0].message.content).toBe('ready');
  });

  it('aborts the generation when a stream is left', async () => {
    const { completions } = setUp([['a', never], 'ready']);
    for await (const chunk of await completions.create({ ...asked, stream: true }))
      if (chunk.choices[0].delta.content) break;
    expect((await completions.create(asked)).choices[0].message.content).toBe('ready');
  });

  it('reports a fault in mid-stream', async () => {
    const { completions, engine } = setUp([['a', never]]);
    const stream = await completions.create({ ...asked, stream: true });
    engine.close(new ToolmaskError('device-lost', 'The GPU is gone.'));
    await expect(collect(stream)).rejects.toMatchObject({ code: 'device-lost' });
  });
});

it('answers other endpoints with 404', async () => {
  await expect(setUp([]).client.embeddings.create({ model: 'local', input: 'a' })).rejects.toMatchObject({
    status: 404,
  });
});
