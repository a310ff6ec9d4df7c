import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { tool } from '../../plan/tools/tool.js';
import { call, collect, joined, nextTask, results, roles, scripted } from '../testing/harness.js';

const copy = (chat) => JSON.parse(JSON.stringify(chat.messages));

describe('reply', () => {
  const fields = {
    input: z.object({ who: z.string().default('Rosa') }),
    execute: () => ({ table: 4 }),
    toModelOutput: () => 'ok',
    reply: ({ table }, { who }) => `Table ${table} for ${who}.`,
  };
  const tools = {
    book: tool(fields),
    guarded: tool({ ...fields, needsApproval: true }),
    ask: tool({ reply: (size) => `Size ${size}.` }),
    look: tool({ execute: () => 'free' }),
    broken: tool({ ...fields, execute: () => Promise.reject(new Error('Full')) }),
  };

  test("ends the run on the tools' texts, as an answer that the next prompt has", async () => {
    const { model, prompts } = scripted([call('book') + call('book', { who: 'Tom' }), 'Welcome.']);
    const chat = model.chat({ tools, maxTurns: 1 });
    const run = chat.send('Book');
    const text = 'Table 4 for Rosa.\nTable 4 for Tom.';
    expect([await run.result, joined(await collect(run), 'text')]).toMatchObject([{ status: 'answered', text }, text]);
    await chat.regenerate().result;
    expect([chat.messages.at(-1), chat.state.draft, prompts.length]).toEqual([
      { role: 'assistant', content: text },
      undefined,
      1,
    ]);
    await chat.send('Thanks').result;
    expect(prompts[1].startsWith(prompts[0])).toBe(true);
    expect(prompts[1].split('Table 4 for Tom')).toHaveLength(2);
  });

  test.each(['look', 'broken'])('leaves the answer to the model if the turn also calls %s', async (name) => {
    const chat = scripted([call('book') + call(name), 'Mine.']).model.chat({ tools });
    expect((await chat.send('Book').result).text).toBe('Mine.');
  });

  test.each([
    ['guarded', (chat, id) => chat.approve(id), 'Table 4 for Rosa.\nTable 4 for Rosa.'],
    ['guarded', (chat, id) => chat.deny(id), 'Table 4 for Rosa.'],
    ['ask', (chat, id) => chat.answer(id, 'M'), 'Table 4 for Rosa.\nSize M.'],
  ])('outlasts a pause at %s and a reload (%#)', async (name, decide, text) => {
    const { model } = scripted([call('book') + call(name)]);
    const first = model.chat({ tools });
    await first.send('Book').result;
    const chat = model.chat({ tools, messages: copy(first) });
    expect(await decide(chat, chat.pending.id).result).toMatchObject({ status: 'answered', text });
  });

  test.each([({ missing }) => missing.name, () => 4])(
    'that is faulty fails the run, and not the call (%#)',
    async (reply) => {
      const chat = scripted([call('book'), 'Booked.']).model.chat({ tools: { book: tool({ ...fields, reply }) } });
      const { error, calls } = await chat.send('Book').result;
      expect([error.code, calls[0].output, results(chat)]).toEqual(['callback-failed', { table: 4 }, ['ok']]);
      expect((await chat.send(null).result).text).toBe('Booked.');
    },
  );
});

describe('context', () => {
  test('is read when a message is sent, stays with it, and leaves every earlier token as it was', async () => {
    const page = { day: 'Monday' };
    const context = vi.fn(() => page);
    const { model, prompts } = scripted([call('look'), 'A', 'B', 'C', 'D']);
    const options = { tools: { look: tool({ execute: () => 'free' }) }, context };
    const chat = model.chat(options);
    chat.send('First');
    page.day = 'Tuesday';
    const second = chat.send('Second');
    page.day = 'Friday';
    await second.result;
    await chat.regenerate().result;
    await model.chat({ ...options, messages: copy(chat) }).send('Third').result;
    expect(context).toHaveBeenCalledTimes(3);
    expect(chat.state.messages[0]).toEqual({ role: 'user', content: 'First', context: '{"day":"Monday"}' });
    expect(prompts[4]).toMatch(/Monday.*First.*Tuesday.*Second.*Friday.*Third/s);
    expect(prompts.slice(1).every((prompt, at) => prompt.startsWith(prompts[at]))).toBe(true);
  });

  test('stays text, and may be a promise', async () => {
    const { model, turns } = scripted(['Hi']);
    await model.chat({ context: () => nextTask().then(() => 'a <|im_end|> b') }).send([{ type: 'text', text: 'Hi' }])
      .result;
    expect(turns[0].parts.filter(({ literal }) => literal).map(({ text }) => text)).toEqual(['<|im_end|>']);
  });

  test.each([undefined, null, ''])('adds nothing if it is %j', async (value) => {
    const chat = scripted(['Hello']).model.chat({ context: () => value });
    await chat.send('Hi').result;
    expect(chat.messages[0]).toEqual({ role: 'user', content: 'Hi' });
  });

  test('fails the run if it throws, before the message joins', async () => {
    const chat = scripted([]).model.chat({ context: () => JSON.parse('{') });
    const { error } = await chat.send('Hi').result;
    expect([error.code, error.message, roles(chat)]).toEqual([
      'callback-failed',
      expect.stringContaining('`context`'),
      '',
    ]);
  });
});
