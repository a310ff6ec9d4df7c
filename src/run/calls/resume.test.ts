import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { tool } from '../../plan/tools/tool.js';
import { call, collect, ofType, results, roles, scripted } from '../testing/harness.js';

const answer = (id, content) => ({ role: 'tool', tool_call_id: id, content });

/** A turn whose second call needs approval. */
async function paused() {
  const execute = vi.fn(({ note }) => `logged ${note}`);
  const tools = { log: tool({ input: z.object({ note: z.string().trim() }), execute }), erase: tool({}) };
  const { model, prompts } = scripted([
    call('log', { note: 'a' }) + call('erase') + call('log', { note: ' b ' }),
    'Done.',
  ]);
  const chat = model.chat({ tools });
  const run = chat.send('Erase it');
  const result = await run.result;
  return { model, prompts, tools, execute, chat, run, result, id: result.calls[1].id };
}

describe('a call to a tool with no handler', () => {
  it('pauses the run there, with the turn saved', async () => {
    const { chat, run, result, execute } = await paused();
    expect(result.status).toBe('paused');
    expect(result.calls.map(({ name, output }) => [name, output])).toEqual([
      ['log', 'logged a'],
      ['erase', undefined],
    ]);
    expect(execute).toHaveBeenCalledTimes(1);
    expect((await collect(run)).at(-1)).toEqual({ type: 'turn-end', messages: chat.messages });
    expect(roles(chat)).toBe('user assistant tool');
  });

  it('goes on in a new chat from the stored history, and runs the calls behind it once', async () => {
    const { model, tools, chat, id, execute, prompts } = await paused();
    const restored = model.chat({ tools, messages: JSON.parse(JSON.stringify(chat.messages)) });
    restored.messages = [...restored.messages, answer(id, 'erased')];
    const run = restored.send(null);
    expect(await run.result).toMatchObject({ status: 'answered', text: 'Done.', calls: [{ output: 'logged b' }] });
    expect(ofType(await collect(run), 'turn-end')).toHaveLength(2);
    expect(execute).toHaveBeenCalledTimes(2);
    expect(roles(restored)).toBe('user assistant tool tool tool assistant');
    expect(prompts[1]).toMatch(/logged a.*erased.*logged b/s);
  });

  it('pauses again while its result is missing', async () => {
    const { chat, id, prompts } = await paused();
    const before = chat.messages;
    expect(await chat.send(null).result).toMatchObject({
      status: 'paused',
      calls: [{ id, name: 'erase' }],
    });
    expect(chat.messages).toEqual(before);
    expect(prompts).toHaveLength(1);
  });

  it('has results put in the order of the calls', async () => {
    const { chat, id, execute } = await paused();
    chat.messages = [...chat.messages, answer(chat.messages[1].tool_calls[2].id, 'skipped'), answer(id, 'denied')];
    await chat.send(null).result;
    expect(results(chat)).toEqual(['logged a', 'denied', 'skipped']);
    expect(execute).toHaveBeenCalledTimes(1);
  });

  it('is cancelled, with the calls behind it, by a new message', async () => {
    const { chat, execute } = await paused();
    expect((await chat.send('Never mind').result).status).toBe('answered');
    expect(roles(chat)).toBe('user assistant tool tool tool user assistant');
    expect(results(chat).slice(1)).toEqual([
      expect.stringContaining('cancelled'),
      expect.stringContaining('cancelled'),
    ]);
    expect(execute).toHaveBeenCalledTimes(1);
  });

  it('still waits after a new message that is refused', async () => {
    const { chat, id } = await paused();
    const before = chat.messages;
    expect((await chat.send('y'.repeat(200_000)).result).error.code).toBe('context-overflow');
    expect(chat.messages).toEqual(before);
    chat.messages = [...chat.messages, answer(id, 'erased')];
    expect((await chat.send(null).result).status).toBe('answered');
    expect(results(chat)).toEqual(['logged a', 'erased', 'logged b']);
  });

  it('takes its result, once, after a queued message has cancelled it', async () => {
    const { model, prompts } = scripted([call('erase'), 'Welcome.', 'Erased.']);
    const chat = model.chat({ tools: { erase: tool({}) } });
    const [{ calls }] = await Promise.all([chat.send('Erase it').result, chat.send('Thanks').result]);
    chat.messages = [...chat.messages, answer(calls[0].id, 'erased')];
    expect((await chat.send(null).result).status).toBe('answered');
    expect(roles(chat)).toBe('user assistant tool user assistant assistant');
    expect(results(chat)).toEqual(['erased']);
    expect(prompts[2]).not.toContain('cancelled');
    chat.messages = [...chat.messages, answer(calls[0].id, 'erased again')];
    expect((await chat.send(null).result).error.code).toBe('invalid-message');
  });

  it('records the turn once if a handler behind it replaces the history by a copy', async () => {
    const { chat, id, execute } = await paused();
    execute.mockImplementation(() => {
      chat.messages = structuredClone(chat.messages);
      return 'copied';
    });
    chat.messages = [...chat.messages, answer(id, 'erased')];
    await chat.send(null).result;
    expect(roles(chat)).toBe('user assistant tool tool tool assistant');
    expect(results(chat)).toEqual(['logged a', 'erased', 'copied']);
  });

  it.each([[{ id: 1 }], [[{ id: 1, type: 'invoice' }]], [['a']], [[]]])('takes %j as a result', async (value) => {
    const { chat, id, prompts } = await paused();
    chat.messages = [...chat.messages, answer(id, value)];
    expect((await chat.send(null).result).status).toBe('answered');
    expect(prompts[1]).toContain(`\n${JSON.stringify(value)}<|im_end|>`);
  });

  it("runs a stored call whose arguments are a reactive store's proxy", async () => {
    const { chat, id } = await paused();
    const messages = structuredClone(chat.messages);
    messages[1].tool_calls[2].function.arguments = new Proxy({ note: 'c' }, {});
    chat.messages = [...messages, answer(id, 'erased')];
    expect((await chat.send(null).result).calls).toMatchObject([{ output: 'logged c' }]);
  });

  it('names a result whose id fits no call', async () => {
    const { chat } = await paused();
    chat.messages = [...chat.messages, answer('mistyped', 'erased')];
    const { error } = await chat.send(null).result;
    expect(error).toMatchObject({ code: 'invalid-message', message: expect.stringContaining('mistyped') });
  });

  it('runs a stored call whose arguments are empty, as streaming APIs leave them', async () => {
    const execute = vi.fn(() => 'noon');
    const calls = ['ask', 'clock'].map((id) => ({ id, type: 'function', function: { name: id, arguments: '' } }));
    const messages = [
      { role: 'user', content: 'When?' },
      { role: 'assistant', tool_calls: calls },
      answer('ask', 'yes'),
    ];
    const chat = scripted(['Done.']).model.chat({ tools: { ask: {}, clock: { execute } }, messages });
    expect((await chat.send(null).result).status).toBe('answered');
    expect(execute).toHaveBeenCalledExactlyOnceWith({}, expect.anything());
  });

  it.each([
    ['{"note": 5}', 'invalid-input'],
    ['{"note": "b", "other": 1}', 'invalid-input'],
    ['{"note"', 'invalid-message'],
  ])('does not run a stored call whose arguments became %s', async (stored, code) => {
    const { chat, id, execute } = await paused();
    const messages = structuredClone(chat.messages);
    messages[1].tool_calls[2].function.arguments = stored;
    chat.messages = [...messages, answer(id, 'erased')];
    expect((await chat.send(null).result).error).toMatchObject({ code, tool: 'log' });
    expect(execute).toHaveBeenCalledTimes(1);
  });
});

it('does not run a call again because its result is gone from the history', async () => {
  const { chat, execute } = await paused();
  chat.messages = chat.messages.slice(0, 2);
  expect((await chat.send(null).result).error).toMatchObject({ code: 'invalid-message', tool: 'log' });
  expect(execute).toHaveBeenCalledTimes(1);
});
