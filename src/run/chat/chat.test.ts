import { describe, expect, it, vi } from 'vitest';
import { tool } from '../../plan/tools/tool.js';
import { collect, joined, nextTask, roles, scripted } from '../testing/harness.js';

const failure = (code, text = '') => expect.objectContaining({ code, message: expect.stringContaining(text) });

describe('the history', () => {
  it('is replaced on each change, never mutated', async () => {
    const given = Object.freeze([Object.freeze({ role: 'user', content: 'Hi' })]);
    const chat = scripted(['One', 'Two']).model.chat({ messages: given });
    await chat.send(null).result;
    const snapshot = Object.freeze(chat.messages);
    await chat.send('More').result;
    expect([given.length, snapshot.length, chat.messages.length]).toEqual([1, 2, 4]);
  });

  it('can be cut to regenerate, and edited', async () => {
    const { model, prompts } = scripted(['One', 'Two', 'Three']);
    const chat = model.chat();
    await chat.send('Hi').result;
    chat.messages = chat.messages.slice(0, -1);
    await chat.send(null).result;
    expect(prompts[1]).toBe(prompts[0]);
    chat.messages = [{ role: 'user', content: 'Hello' }];
    await chat.send(null).result;
    expect(chat.messages.map(({ content }) => content)).toEqual(['Hello', 'Three']);
  });

  it.each([
    [null],
    ['Hi'],
    [[null]],
    [[{ role: 'human', content: 'Hi' }]],
    [[{ role: 'assistant', tool_calls: [{}] }]],
    [[{ role: 'user', parts: [{ type: 'text', text: 'Hi' }] }]],
    [[{ role: 'assistant', function_call: { name: 'moon', arguments: '{}' } }]],
    [[{ role: 'user', content: 'What is this?', images: ['iVBORw0KGgo='] }]],
  ])('is kept when %j is assigned', (bad) => {
    const chat = scripted([]).model.chat({ messages: [{ role: 'user', content: 'Hi' }] });
    expect(() => {
      chat.messages = bad;
    }).toThrow(failure('invalid-message'));
    expect(roles(chat)).toBe('user');
  });

  it.each([
    ['answered', [{ role: 'tool', tool_call_id: 'a', content: 'Cut off.' }]],
    ['never answered', []],
  ])('may hold a call with broken arguments that was %s, which does not run', async (_, result) => {
    const execute = vi.fn();
    const broken = { id: 'a', type: 'function', function: { name: 'jot', arguments: '{"text": "the ga' } };
    const messages = [{ role: 'user', content: 'Jot' }, { role: 'assistant', tool_calls: [broken] }, ...result];
    const chat = scripted(['Hello']).model.chat({ tools: { jot: tool({ needsApproval: true, execute }) }, messages });
    expect(chat.pending).toBeUndefined();
    expect((await chat.send('Hi').result).text).toBe('Hello');
    expect(execute).not.toHaveBeenCalled();
  });

  it('has its own copy of content parts', async () => {
    const parts = [{ type: 'text', text: 'Hi' }];
    const chat = scripted(['Hello']).model.chat();
    const run = chat.send(parts);
    parts[0].text = 'Changed';
    await run.result;
    expect(chat.messages[0].content).toEqual([{ type: 'text', text: 'Hi' }]);
  });
});

describe('runs', () => {
  it('start once earlier ones end, and see their history', async () => {
    const { model, prompts } = scripted([['One', nextTask], 'Two', 'Three']);
    const chat = model.chat();
    const runs = [chat.send('A'), chat.send(5), chat.send('B'), chat.send('C')];
    const statuses = (await Promise.all(runs.map((run) => run.result))).map(({ status }) => status);
    expect(statuses).toEqual(['answered', 'failed', 'answered', 'answered']);
    expect(chat.messages.map(({ content }) => content)).toEqual(['A', 'One', 'B', 'Two', 'C', 'Three']);
    expect(prompts[0]).not.toContain('B');
  });

  it('give every event to each iterator, however late, and outlive a loop that is left', async () => {
    const run = scripted([['a', nextTask, 'b', nextTask, 'c']])
      .model.chat()
      .send('Hi');
    const early = [collect(run), collect(run)];
    for await (const _ of run) break;
    expect(await run.result).toMatchObject({ status: 'answered', text: 'abc' });
    const late = await collect(run);
    expect(joined(late, 'text')).toBe('abc');
    expect(await Promise.all(early)).toEqual([late, late]);
  });

  it("take the chat's options as defaults, which an unset option leaves alone", async () => {
    const { model, turns, prompts } = scripted(['ok']);
    const chat = model.chat({ temperature: 0.5, seed: 1, maxTokens: 50, thinking: false });
    await chat.send('Hi', { temperature: 0, seed: undefined, maxTokens: null, constrain: false }).result;
    expect(turns[0].options).toMatchObject({ temperature: 0, seed: 1, maxTokens: 50, constrain: false });
    expect(prompts[0]).toMatch(/<\/think>$/);
  });
});

describe('bad input', () => {
  it.each([
    ['maxTokens', 0],
    ['maxTokens', '100'],
    ['maxTurns', 1.5],
    ['maxCalls', 0],
    ['maxRetries', -1],
    ['temperature', Number.NaN],
    ['seed', 0.5],
    ['signal', new AbortController()],
    ['thinking', { budget: -1 }],
    ['thinking', 'high'],
    ['toolChoice', 'any'],
    ['toolChoice', { type: 'function', function: { name: 'moon' } }],
    ['constrain', 'false'],
    ['onToken', true],
    ['max_tokens', 5],
    ['tool_choice', 'none'],
    ['abortSignal', AbortSignal.abort()],
    ['temprature', 0],
    ['maxSteps', 3],
    ['onFinish', () => {}],
    ['thinking', { budget: 10, effort: 'low' }],
    ['toolChoice', { type: 'function', function: { name: 'tide' } }],
  ])('names the option %s when it is %o', async (name, value) => {
    const { model } = scripted([]);
    expect(() => model.chat({ [name]: value })).toThrow(failure('invalid-option', name));
    const chat = model.chat();
    expect(await chat.send('Hi', { [name]: value }).result).toMatchObject({
      status: 'failed',
      error: failure('invalid-option', name),
    });
    expect(chat.messages).toEqual([]);
  });

  it.each([
    [{ system: 5 }],
    [{ tools: [tool({})] }],
    [{ overflow: 'drop' }],
    [{ format: 'xml' }],
    [{ messages: {} }],
    ['Be brief.'],
  ])('refuses a chat with %j', (options) => {
    expect(() => scripted([]).model.chat(options)).toThrow(failure('invalid-option'));
  });

  it('refuses a chat with a bad schema, and names the tool', () => {
    const tools = { broken: { input: { type: 'object', properties: { a: { $ref: '#/nowhere' } } } } };
    expect(() => scripted([]).model.chat({ tools })).toThrow(
      expect.objectContaining({ code: 'invalid-schema', tool: 'broken' }),
    );
  });

  it.each([
    [undefined, 'invalid-message'],
    [[], 'invalid-message'],
    [{ role: 'user', content: 'Hi' }, 'invalid-message'],
    [[{ type: 'input_audio' }], 'unsupported-content'],
    [[{ type: 'image_url', image_url: { url: 'data:,' } }], 'unsupported-content'],
    [null, 'invalid-message'],
  ])('fails a first send of %j, and the next one works', async (content, code) => {
    const chat = scripted(['ready']).model.chat();
    expect((await chat.send(content).result).error).toMatchObject({ code });
    expect((await chat.send('Hi').result).text).toBe('ready');
    expect(roles(chat)).toBe('user assistant');
  });

  it('names a tool choice that is not among the tools', async () => {
    const run = scripted([])
      .model.chat({ tools: { moon: tool({}) } })
      .send('Hi', { toolChoice: { name: 'sun' } });
    expect((await run.result).error).toEqual(failure('invalid-option', 'sun'));
  });

  const broken = () => {
    throw new Error('Broken');
  };
  it.each([
    [{ system: broken }, 'callback-failed'],
    [{ tools: async () => broken() }, 'callback-failed'],
    [{ onToken: broken }, 'callback-failed'],
    [{ system: () => 5 }, 'invalid-option'],
    [{ tools: () => undefined }, 'invalid-option'],
  ])('fails the run when a function in %o misbehaves', async (options, code) => {
    const result = await scripted(['Hello']).model.chat(options).send('Hi').result;
    expect(result).toMatchObject({ status: 'failed', error: failure(code, Object.keys(options)[0]) });
  });
});

it('passes images to a model that takes them', async () => {
  const { model, turns } = scripted(['A cat.'], { images: true });
  await model.chat().send([{ type: 'image_url', image_url: { url: 'data:,cat' } }]).result;
  expect(turns[0].images).toEqual(['data:,cat']);
});
