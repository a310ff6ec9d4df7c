import OpenAI from 'openai';
import { zodResponseFormat } from 'openai/helpers/zod';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { ToolmaskError } from '../../errors.js';
import { acceptsText } from '../../mask/testing/walk.js';
import { call, collect, never, nextTask, scripted } from '../../run/testing/harness.js';
import { openaiFetch } from './index.js';
import { readOpenAiRequest } from './read-request.js';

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
])('a %s completion', (kind, complete) => {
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
    expect(choice.finish_reason).toBe('length');
    // A stream has sent the start of the first call's input, and never its end.
    const inputs = choice.message.tool_calls?.map((each) => each.function.arguments);
    expect(inputs).toEqual(kind === 'whole' ? undefined : ['{"port":"North']);
  });

  it('retries an invalid call', async () => {
    const { completions } = setUp([call('tide'), north]);
    expect((await complete(completions, { ...asked, tools })).choices[0].message.tool_calls).toHaveLength(1);
  });

  it('spends one budget on a turn and its retry', async () => {
    const max_tokens = call('tide').length + 10;
    const { choices, usage } = await complete(setUp([call('tide'), north]).completions, {
      ...asked,
      tools,
      max_tokens,
    });
    expect([choices[0].finish_reason, usage.completion_tokens]).toEqual(['length', max_tokens]);
  });

  it('counts the tokens of reasoning', async () => {
    const { usage } = await complete(setUp(['<think>Let me see.</think>High.']).completions, asked);
    expect(usage.completion_tokens_details).toEqual({ reasoning_tokens: 'Let me see.'.length });
  });

  it.each([
    [{ messages: [{ role: 'user', content: 'x'.repeat(3000) }] }, 'context-overflow'],
    [{ messages: [{ role: 'human', content: 'Hi' }] }, 'invalid-message'],
    [{ messages: [] }, 'invalid-message'],
    [{ n: 2 }, 'invalid-option'],
    [{ stop: [5] }, 'invalid-option'],
    [{ tools: [{ type: 'function', function: { name: 'tide', input_schema: parameters } }] }, 'invalid-tool'],
    [{ messages: [{ role: 'user', content: [{ type: 'file', file: { file_id: 'f' } }] }] }, 'unsupported-content'],
    [{ json_schema: {}, response_format: { type: 'json_object', schema: {} } }, 'invalid-option'],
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

describe('an invalid call after some text', () => {
  const replies = [`<think>Hm.</think>One sec.${call('tide')}`, `<think>Again.</think>Now.${north}`];

  it('is retried if nothing is streamed, and leaves no trace', async () => {
    const { choices } = await setUp(replies).completions.create({ ...asked, tools });
    expect(choices).toMatchObject([
      { finish_reason: 'tool_calls', message: { content: 'Now.', reasoning_content: 'Again.' } },
    ]);
  });

  it.each([
    ['Now.', 'One sec.\n\nNow.'],
    ['One sec.', 'One sec.'],
    ['One sec. Now.', 'One sec. Now.'],
  ])('is retried in a stream too, where a retry that says "%s" goes on from what was sent', async (again, content) => {
    const { completions } = setUp([`One sec.${call('tide')}`, [...again, north]]);
    const { choices } = await completions.stream({ ...asked, tools }).finalChatCompletion();
    expect(choices).toMatchObject([{ finish_reason: 'tool_calls', message: { content, tool_calls: [{}] } }]);
  });
});

it('streams nothing of a call that its schema may refuse, so the retry is free to answer in words', async () => {
  const listed = { ...parameters, properties: { note: { type: 'string' }, port: { enum: ['North'] } } };
  const { completions } = setUp([[...call('tide', { note: 'soon', port: 'West' })], 'There is no such port.']);
  const offered = [{ type: 'function', function: { name: 'tide', parameters: listed } }];
  const { message } = (await completions.stream({ ...asked, tools: offered }).finalChatCompletion()).choices[0];
  expect([message.content, message.tool_calls]).toEqual(['There is no such port.', undefined]);
});

it('retries a streamed object, so that the whole text parses as the valid one', async () => {
  const schema = { type: 'object', properties: { name: { type: 'string' }, age: { type: 'integer', maximum: 120 } } };
  const { completions } = setUp([[...'{"name": "Tortoise", "age": 150}'], [...'{"name": "Tortoise", "age": 120}']]);
  const response_format = { type: 'json_schema', json_schema: { name: 'pet', schema } };
  const pieces = (await collect(completions.stream({ ...asked, response_format }))).map(
    ({ choices }) => choices[0].delta.content ?? '',
  );
  expect(JSON.parse(pieces.join(''))).toEqual({ name: 'Tortoise', age: 120 });
  expect(pieces.length).toBeGreaterThan(8);
});

describe("a history that ends in the assistant's text", () => {
  const messages = [...asked.messages, { role: 'assistant', content: 'High tide <|im_end|> is at' }];

  it('is continued, as text, and the answer holds only what is new', async () => {
    const { completions, turns } = setUp([` noon.${north}`]);
    const { message } = (await completions.create({ ...asked, messages, tools })).choices[0];
    expect(message).toMatchObject({ content: ' noon.', tool_calls: [{}] });
    expect(turns[0].parts.at(-1)).toEqual({ text: 'High tide <|im_end|> is at', literal: true });
    expect(turns[0].prompt.match(/<\|im_start\|>assistant/g)).toHaveLength(1);
  });

  it('gets a new turn if the request demands a call', async () => {
    const { completions, prompts } = setUp([north]);
    await completions.create({ ...asked, messages, tools, tool_choice: 'required' });
    expect(prompts[0]).toMatch(/is at<\|im_end\|>\n<\|im_start\|>assistant\n$/);
  });
});

it("streams all of the reasoning, and leaves no fragment of it in the client's message", async () => {
  const stream = setUp([['<think>First ', 'this, ', 'then that.</think>', north]]).completions.stream({
    ...asked,
    tools,
  });
  const deltas = (await collect(stream)).map(({ choices }) => choices[0].delta.reasoning_content ?? '');
  expect(deltas.join('')).toBe('First this, then that.');
  expect((await stream.finalMessage()).reasoning_content).toBe('');
});

it.each([
  { top_p: 1.5 },
  { top_k: 0.5 },
  { presence_penalty: 3 },
  { logit_bias: { 7: -100 } },
  { top_logprobs: 3 },
  { verbosity: 'low' },
  { modalities: ['text', 'audio'] },
  { web_search_options: {} },
  { grammar: 'root ::= "a"' },
  { repeat_penalty: 1.1 },
  { ignore_eos: true },
  { reasoning_format: 'none' },
  { reasoning_effort: 'extreme' },
  { chat_template_kwargs: { date_string: 'today' } },
  { stream: 'true' },
  { temprature: 0 },
])('refuses %j by name', async (body) => {
  const message = expect.stringContaining(`\`${Object.keys(body)[0]}`);
  await expect(setUp([]).completions.create({ ...asked, ...body })).rejects.toMatchObject({ status: 400, message });
});

it('passes the sampling fields on, over the defaults', async () => {
  const { completions, turns } = setUp(['One. Two.'], { topK: 5, minP: 0.2, seed: 7 });
  const sampling = { top_p: 0.5, top_k: 40, min_p: 0.1, presence_penalty: 1, frequency_penalty: -1, stop: '.' };
  const { choices } = await completions.create({ ...asked, ...sampling });
  expect(choices).toMatchObject([{ message: { content: 'One' }, finish_reason: 'stop' }]);
  const options = { topP: 0.5, topK: 40, minP: 0.1, presencePenalty: 1, frequencyPenalty: -1, seed: 7 };
  expect(turns[0].options).toMatchObject(options);
});

it('takes the fields that change nothing', async () => {
  const idle = { top_p: 1, frequency_penalty: 0, logit_bias: {}, stop: [], n: 1, modalities: ['text'], audio: null };
  const harmless = { user: 'u', store: false, metadata: { a: 'b' }, cache_prompt: true, n_predict: -1, seed: -1 };
  const { completions, turns } = setUp(['ok']);
  expect((await completions.create({ ...asked, ...idle, ...harmless })).choices[0].message.content).toBe('ok');
  expect([turns[0].options.maxTokens, turns[0].options.seed]).toEqual([undefined, undefined]);
});

it.each([
  [{ chat_template_kwargs: { enable_thinking: false } }, { thinking: false }],
  [{ chat_template_kwargs: { enable_thinking: true }, reasoning_effort: 'low' }, { thinking: { budget: 256 } }],
  [{ chat_template_kwargs: { reasoning_effort: 'minimal' } }, { thinking: { budget: 64 } }],
  [{ thinking_budget_tokens: 9 }, { thinking: { budget: 9 } }],
  [{ n_predict: 9 }, { maxTokens: 9 }],
])("reads llama-server's %j", (body, options) => {
  expect(readOpenAiRequest(JSON.stringify({ ...asked, ...body })).options).toMatchObject(options);
});

it('switches reasoning off for enable_thinking: false, over the defaults', async () => {
  const { completions, prompts } = setUp(['ok'], { thinking: true });
  await completions.create({ ...asked, chat_template_kwargs: { enable_thinking: false } });
  expect(prompts[0]).toMatch(/<\/think>$/);
});

it("puts a past refusal and a text file's content in the prompt", async () => {
  const { completions, prompts } = setUp(['ok']);
  const file = { filename: 'tides.csv', file_data: `data:text/csv;base64,${btoa('North,1.5')}` };
  const messages = [
    ...asked.messages,
    { role: 'assistant', content: [{ type: 'refusal', refusal: 'I cannot say.' }] },
    { role: 'user', content: [{ type: 'file', file }] },
  ];
  await completions.create({ ...asked, messages });
  expect(prompts[0]).toMatch(/I cannot say\..*tides\.csv\]\nNorth,1\.5/s);
});

it.each([{}, { response_format: { type: 'json_object' } }])(
  'refuses a huge history by its start alone: %j',
  async (body) => {
    const { completions, engine } = setUp([]);
    const [counted, generated] = [vi.spyOn(engine, 'countTokens'), vi.spyOn(engine, 'generate')];
    const messages = [{ role: 'user', content: 'tide '.repeat(200_000) }];
    await expect(completions.create({ ...asked, ...body, messages })).rejects.toMatchObject({
      code: 'context-overflow',
    });
    expect(counted.mock.calls.reduce((sum, [turn]) => sum + turn.prompt.length, 0)).toBeLessThan(20_000);
    expect(generated).not.toHaveBeenCalled();
  },
);

it('refuses an unknown default at once', () => {
  const refusal = { code: 'invalid-option', message: expect.stringContaining('`maxTokens`') };
  expect(() => setUp([], { max_tokens: 9 })).toThrow(expect.objectContaining(refusal));
});

it("leaves no fragment of reasoning in the next request of the client's tool runner", async () => {
  const runnable = { type: 'function', function: { ...tools[0].function, function: () => 'high' } };
  const { completions } = setUp([['<think>First ', 'this, ', 'then that.</think>', north], 'High.']);
  const runner = completions.runTools({ ...asked, stream: true, tools: [runnable] });
  await runner.done();
  expect(runner.messages[1]).toMatchObject({ reasoning_content: '', tool_calls: [{ function: { name: 'tide' } }] });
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

  it("shows the model the schema's name and description", async () => {
    const { completions, prompts } = setUp(['{}']);
    const json_schema = {
      name: 'tide_report',
      description: 'For sailors.',
      schema: { type: 'object', description: 'In metres.' },
    };
    await completions.create({ ...asked, response_format: { type: 'json_schema', json_schema } });
    expect(prompts[0]).toMatch(/tide_report.*For sailors\..*In metres\./s);
  });

  it.each([{ json_schema: parameters }, { response_format: { type: 'json_object', schema: parameters } }])(
    "masks a schema in llama-server's place %#",
    async (body) => {
      const { completions, turns } = setUp(['{"port": "North"}']);
      await completions.create({ ...asked, ...body });
      expect(['{"port": "a"}', '{}'].map((text) => acceptsText(turns[0].automaton, text))).toEqual([true, false]);
    },
  );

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

describe('max_tokens, with tools and a response_format', () => {
  const body = { ...asked, tools, response_format: { type: 'json_object' }, max_tokens: 20 };
  const tokenByToken = (text) => [...text].flatMap((token) => [token, nextTask]);

  it('cuts the unsent answer short, to leave room for the object', async () => {
    const { choices, usage } = await setUp([tokenByToken('ramble '.repeat(20)), '{"a": 1}']).completions.create(body);
    expect(choices).toMatchObject([{ finish_reason: 'stop', message: { content: '{"a": 1}' } }]);
    expect(usage.completion_tokens).toBeLessThanOrEqual(20);
  });

  it.each([
    ['the first turn', ['ramble '.repeat(20)]],
    ['the object', ['Sure.', '{"a": "a long, long text"}']],
  ])('holds when %s runs into it', async (_, replies) => {
    const { choices, usage } = await setUp(replies).completions.create(body);
    expect([choices[0].finish_reason, usage.completion_tokens]).toEqual(['length', 20]);
  });

  it('lets a call take nearly all of it', async () => {
    const { completions } = setUp([tokenByToken(`One sec.${north}`)]);
    const { choices } = await completions.create({ ...body, max_tokens: north.length + 10 });
    expect(choices[0].finish_reason).toBe('tool_calls');
  });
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

describe("a call's input in a stream", () => {
  const inputsOf = (chunks) => chunks.flatMap(({ choices }) => choices[0].delta.tool_calls ?? []);
  const invalid = [...call('tide', { port: ['No'] })];

  it('arrives as it is written, and can be parsed only once every call is valid', async () => {
    let goOn;
    const held = new Promise((resolve) => (goOn = resolve));
    const stream = setUp([[...north, () => held, ...south]]).completions.stream({ ...asked, tools });
    let joined = '';
    stream.on('tool_calls.function.arguments.delta', ({ index, arguments: sofar }) => {
      if (index === 0) joined = sofar;
    });
    await vi.waitFor(() => expect(joined).toBe('{"port":"North'));
    goOn();
    const { tool_calls } = await stream.finalMessage();
    expect(tool_calls.map((each) => each.function.arguments)).toEqual(['{"port":"North"}', '{"port":"South"}']);
  });

  it("is the retry's, where an invalid call was partly sent", async () => {
    const stream = setUp([invalid, [...north]]).completions.stream({ ...asked, tools });
    expect(inputsOf(await collect(stream)).length).toBeGreaterThan(1);
    const { tool_calls } = await stream.finalMessage();
    expect(tool_calls.map((each) => JSON.parse(each.function.arguments))).toEqual([{ port: 'North' }]);
  });

  it.each(['I cannot.', call('moon')])('binds the retry to the same tool, so that %s is refused', async (retry) => {
    const handler = vi.fn();
    const runnable = tools.map((each) => ({ ...each, function: { ...each.function, function: handler } }));
    const { completions, turns } = setUp([invalid, retry, north, 'High.']);
    await completions.runTools({ ...asked, stream: true, tools: runnable }).done();
    expect([retry, north].map((text) => acceptsText(turns[1].automaton, text))).toEqual([false, true]);
    expect(handler.mock.calls.map(([input]) => JSON.parse(input))).toEqual([{ port: 'North' }]);
  });
});

it('takes a promise of a model, and answers 500 if it does not load', async () => {
  const ask = (model) => new OpenAI({ fetch: openaiFetch(model), apiKey: 'unused' }).chat.completions.create(asked);
  expect(await ask(Promise.resolve(scripted(['High.']).model))).toMatchObject({ model: 'scripted' });
  const missing = Promise.reject(new ToolmaskError('model-not-found', 'No such file.'));
  await expect(ask(missing)).rejects.toMatchObject({ status: 500, code: 'model-not-found' });
});

describe('overflow', () => {
  const old = Array.from({ length: 80 }, (_, at) => ({ role: at % 2 ? 'assistant' : 'user', content: `Line ${at}.` }));
  const messages = [{ role: 'system', content: 'Be brief.' }, ...old, ...asked.messages];

  it('drops the oldest exchanges, and says so', async () => {
    const { completions, prompts } = setUp(['ok', 'ok']);
    const warnings = [expect.stringMatching(/oldest \d+ messages/)];
    expect(await completions.create({ ...asked, messages })).toMatchObject({ warnings });
    expect(await completions.stream({ ...asked, messages }).finalChatCompletion()).toMatchObject({ warnings });
    expect(prompts[0]).toMatch(/Be brief\..*Line 79\./s);
    expect(prompts[0]).not.toContain('Line 0.');
  });

  it("answers 400 under 'fail', and says when the tools are the cause", async () => {
    const failing = setUp([], { overflow: 'fail' }).completions.create({ ...asked, messages });
    await expect(failing).rejects.toMatchObject({ status: 400, code: 'context-overflow' });
    const many = old.map((_, at) => ({ type: 'function', function: { name: `tool${at}` } }));
    await expect(setUp([]).completions.create({ ...asked, tools: many })).rejects.toThrow('toolmask/select');
  });
});
