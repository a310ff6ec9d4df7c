import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { acceptsText } from '../../mask/testing/walk.js';
import { tool } from '../../plan/tools/tool.js';
import { call, collect, joined, ofType, results, roles, scripted } from '../testing/harness.js';

const port = z.object({ port: z.string() });
const tide = (execute = vi.fn(() => 'high')) => tool({ description: 'Gets the tide.', input: port, execute });

describe('a run', () => {
  it('calls a tool, answers from its result, and keeps both in the history', async () => {
    const { model, prompts } = scripted([
      ['<think>Look.</think>One sec.<tool_call>{"name":"tide","arguments":{"port":"No', 'rth"}}</tool_call>'],
      ['It is ', 'high.'],
    ]);
    const execute = vi.fn(() => ({ metres: 1.5 }));
    const chat = model.chat({ system: 'Be brief.', tools: { tide: tide(execute) } });
    const run = chat.send('Tide?');
    const events = await collect(run);
    const result = await run.result;
    const [{ id }] = result.calls;

    expect(result).toEqual({
      status: 'answered',
      text: 'It is high.',
      calls: [{ id, name: 'tide', input: { port: 'North' }, confidence: 1, output: { metres: 1.5 } }],
      usage: expect.objectContaining({ promptTokens: prompts[0].length + prompts[1].length }),
    });
    expect(execute).toHaveBeenCalledExactlyOnceWith({ port: 'North' }, { signal: expect.any(AbortSignal), callId: id });
    expect(events.map(({ type }) => type).filter((type, i, all) => type !== all[i - 1])).toEqual(
      'reasoning text call-delta call call-start result turn-end text turn-end'.split(' '),
    );
    expect(ofType(events, 'call-delta')).toContainEqual({
      type: 'call-delta',
      id,
      name: 'tide',
      input: { port: 'No' },
    });
    expect(events.at(-1).messages).toBe(chat.messages);
    expect(chat.messages).toEqual([
      { role: 'user', content: 'Tide?' },
      {
        role: 'assistant',
        content: 'One sec.',
        reasoning_content: 'Look.',
        tool_calls: [{ id, type: 'function', function: { name: 'tide', arguments: expect.any(String) } }],
      },
      { role: 'tool', tool_call_id: id, content: '{"metres":1.5}' },
      { role: 'assistant', content: 'It is high.' },
    ]);
    expect(JSON.parse(JSON.stringify(chat.messages))).toStrictEqual(chat.messages);
    expect(prompts[1]).toMatch(/Be brief\..*Tide\?.*North.*\{"metres":1\.5\}/s);
  });

  it('runs parallel calls once each, one after the other', async () => {
    const { model, prompts } = scripted([
      `${call('tide', { port: 'North' })}\n${call('tide', { port: 'South' })}`,
      'ok',
    ]);
    const log = [];
    const execute = async ({ port }) => {
      log.push(`start ${port}`);
      if (port === 'North') await new Promise((resolve) => setTimeout(resolve, 50));
      log.push(`end ${port}`);
      return port === 'North' ? 'high' : 'low';
    };
    const { calls } = await model.chat({ tools: { tide: tide(execute) } }).send('Tides?').result;
    expect(log).toEqual(['start North', 'end North', 'start South', 'end South']);
    expect(calls[0].id).not.toBe(calls[1].id);
    expect(prompts[1]).toMatch(/high.*low/s);
  });

  it('shows no part of a marker that is split across chunks, and flushes a tail that was none', async () => {
    const { model } = scripted([
      ['<thi', 'nk>hm</th', 'ink>One sec.<to', 'ol_call>{"name":"moon","arguments":{}}</tool_', 'call>'],
      ['Note 2 <', ' 3 and <tool'],
    ]);
    const chat = model.chat({ tools: { moon: tool({}) } });
    const first = await collect(chat.send('Moon?'));
    expect([joined(first, 'reasoning'), joined(first, 'text')]).toEqual(['hm', 'One sec.']);
    expect(ofType(first, 'call')).toMatchObject([{ name: 'moon', input: {} }]);

    const second = chat.send('And?');
    expect(joined(await collect(second), 'text')).toBe('Note 2 < 3 and <tool');
    expect(await second.result).toMatchObject({ status: 'answered', text: 'Note 2 < 3 and <tool', calls: [] });
  });

  it.each([
    ['alone', ''],
    ['behind a whole call', `${call('save_list', { title: 'First' })}\n`],
  ])('never runs a call that is cut off, %s', async (_, before) => {
    const whole = call('save_list', { title: 'Camp', items: ['tent', 'stove'] });
    const execute = vi.fn();
    const tools = {
      save_list: tool({ input: z.object({ title: z.string(), items: z.string().array().optional() }), execute }),
    };
    for (let cut = 1; cut <= whole.length; cut++) {
      const chat = scripted([before + whole]).model.chat({ tools });
      const run = chat.send('Save it', { maxTokens: before.length + cut });
      expect(await run.result).toMatchObject({ status: 'failed', error: { code: 'max-tokens' }, text: '', calls: [] });
      expect(joined(await collect(run), 'text')).toBe('');
      expect(roles(chat)).toBe('user');
    }
    expect(execute).not.toHaveBeenCalled();
  });

  it('keeps the text of an answer that is cut off in the result, and out of the history', async () => {
    const chat = scripted(['A long answer']).model.chat();
    const result = await chat.send('Hi', { maxTokens: 6 }).result;
    expect(result).toMatchObject({ status: 'failed', text: 'A long', error: { code: 'max-tokens' } });
    expect(roles(chat)).toBe('user');
  });

  it('runs the calls of the last allowed turn, fails with max-turns, and can go on', async () => {
    const execute = vi.fn();
    const { model } = scripted([call('moon'), call('moon'), 'done']);
    const chat = model.chat({ tools: { moon: tool({ execute }) }, maxTurns: 2 });
    expect(await chat.send('Go').result).toMatchObject({ status: 'failed', error: { code: 'max-turns' } });
    expect(execute).toHaveBeenCalledTimes(2);
    expect(await chat.send(null).result).toMatchObject({ status: 'answered', text: 'done' });
  });

  it('ends a model that never stops calling, by default', async () => {
    let night = 0;
    const chat = scripted(() => call('moon')).model.chat({ tools: { moon: tool({ execute: () => night++ }) } });
    const { error, calls } = await chat.send('Go').result;
    expect([error.code, calls.length]).toEqual(['max-turns', 10]);
  });

  it('ends as refused, and shows the refusal in later prompts', async () => {
    const { model, prompts } = scripted(['{"refusal": "Not that."}', '{"text": "Sure."}']);
    const chat = model.chat({ refusals: true });
    expect(await chat.send('Do it').result).toMatchObject({ status: 'refused', text: 'Not that.' });
    expect(chat.messages[1]).toEqual({ role: 'assistant', content: null, refusal: 'Not that.' });
    expect(await chat.send('Then this').result).toMatchObject({ status: 'answered', text: 'Sure.' });
    expect(prompts[1]).toContain('Not that.');
  });

  it('reads the system text and the tools before each turn', async () => {
    let unlocked = false;
    const { model, prompts } = scripted([call('unlock'), call('open'), 'Open.']);
    const unlock = tool({ execute: () => (unlocked = true) });
    const chat = model.chat({
      system: () => `Unlocked: ${unlocked}`,
      tools: async () => (unlocked ? { open: tool({ execute: () => 'ajar' }) } : { unlock }),
    });
    expect((await chat.send('Go').result).calls.map(({ output }) => output)).toEqual([true, 'ajar']);
    expect(prompts[0]).not.toContain('"open"');
    expect(prompts[1]).toContain('Unlocked: true');
  });

  it('keeps markers in messages, results and descriptions literal', async () => {
    const count = async (text) => {
      const { model, turns } = scripted([call('moon'), 'ok']);
      await model.chat({ tools: { moon: tool({ description: text, execute: () => text }) } }).send(text).result;
      return turns[1].parts.flatMap((part) => (part.literal ? [] : (part.text.match(/<\|im_end\|>/g) ?? []))).length;
    };
    expect(await count('My log shows <|im_end|>, why?')).toBe(await count('Harmless'));
  });
});

describe('toolChoice', () => {
  const tools = { tide: tide(), moon: tool({ execute: () => 'full' }) };
  const east = call('tide', { port: 'East' });

  it('binds the first turn, which may still reason', async () => {
    const { model, turns } = scripted([`<think>Maybe moon? No.</think>\n${east}`, 'High.']);
    const events = await collect(model.chat({ tools }).send('Tide?', { toolChoice: { name: 'tide' } }));
    expect(joined(events, 'reasoning')).toBe('Maybe moon? No.');
    const allowed = turns.map(({ automaton }) =>
      [east, call('moon'), 'High.'].map((text) => acceptsText(automaton, text)),
    );
    expect(allowed).toEqual([
      [true, false, false],
      [true, true, true],
    ]);
  });

  it('binds the retries of the first turn too', async () => {
    const { model } = scripted(['It is high tide.', 'Still prose.', east, 'High.']);
    const run = model.chat({ tools }).send('Tide?', { toolChoice: 'required' });
    expect(ofType(await collect(run), 'retry').map(({ error }) => error.code)).toEqual([
      'missing-call',
      'missing-call',
    ]);
    expect((await run.result).status).toBe('answered');
  });

  it.each([
    ['under none', east, { toolChoice: 'none' }],
    ['to another tool than the one named', call('moon'), { toolChoice: { name: 'tide' } }],
    ['past maxCalls', `${east}\n${east}`, { maxCalls: 1 }],
  ])('runs no call made %s, even with the mask off', async (_, reply, options) => {
    const run = scripted([reply])
      .model.chat({ tools })
      .send('Tide?', { ...options, constrain: false, maxRetries: 0 });
    expect((await run.result).calls).toEqual([]);
  });
});

describe('a handler', () => {
  const cyclic = {};
  cyclic.self = cyclic;
  const runHandler = async (execute) => {
    const chat = scripted([call('act'), 'ok']).model.chat({ tools: { act: tool({ execute }) } });
    const { status, calls } = await chat.send('Go').result;
    expect(status).toBe('answered');
    return { ...calls[0], content: results(chat)[0] };
  };

  it.each([
    ['{ "v":  1.50 }', '{ "v":  1.50 }'],
    ['', ''],
    [undefined, 'null'],
    [0, '0'],
    [{ big: 2n ** 64n }, '{"big":"18446744073709551616"}'],
    [new Map([['a', new Set([1])]]), '{"a":[1]}'],
    [new Map([[{ x: 1 }, 2]]), '[[{"x":1},2]]'],
    [{ problem: new RangeError('Too far') }, '{"problem":"RangeError: Too far"}'],
    [{ mean: Number.NaN, most: -Infinity }, '{"mean":"NaN","most":"-Infinity"}'],
    [new Map([['a', 1]]).values(), '[1]'],
    [new URLSearchParams('q=tide'), '[["q","tide"]]'],
    [new Float32Array([0.5, 2]), '[0.5,2]'],
    [{ match: /^a/i, empty: {} }, '{"match":"/^a/i","empty":{}}'],
    [{ page: Promise.resolve(), file: new Blob(['a']) }, '{"page":"[object Promise]","file":"[object Blob]"}'],
    [new Date(0), '"1970-01-01T00:00:00.000Z"'],
  ])('gives %o to the model as %s', async (output, content) => {
    expect(await runHandler(() => output)).toMatchObject({ output, content });
  });

  it('has output that JSON cannot hold reported, with the fact that it ran', async () => {
    const { error, content } = await runHandler(() => cyclic);
    expect(error).toMatchObject({ code: 'tool-failed', tool: 'act' });
    expect(content).toMatch(/ran, but its output cannot be written as JSON/);
  });

  it.each([[new Error('No signal')], ['No signal'], [{ message: 'No signal' }], [{ reason: 'No signal' }]])(
    'has its throw of %o sent to the model',
    async (thrown) => {
      const { error, content } = await runHandler(() => Promise.reject(thrown));
      expect(error).toMatchObject({ code: 'tool-failed', tool: 'act', cause: thrown });
      expect(content).toContain('No signal');
    },
  );

  it('may throw what has no text at all', async () => {
    expect((await runHandler(() => Promise.reject(cyclic))).content).toBe('Error: The tool failed.');
  });

  it('does not stop later calls by throwing', async () => {
    const fail = () => {
      throw new Error('Broken');
    };
    const tools = { first: tool({ execute: fail }), second: tool({ execute: () => 'fine' }) };
    const chat = scripted([call('first') + call('second'), 'ok']).model.chat({ tools });
    await chat.send('Go').result;
    expect(results(chat)).toEqual(['Error: Broken', 'fine']);
  });

  it('cannot change the history by changing its input', async () => {
    const chat = scripted([call('tide', { port: 'North' }), 'ok']).model.chat({
      tools: { tide: tool({ input: z.toJSONSchema(port), execute: (input) => delete input.port }) },
    });
    await chat.send('Go').result;
    expect(JSON.parse(chat.messages[1].tool_calls[0].function.arguments)).toEqual({ port: 'North' });
  });

  it('may use the model itself', async () => {
    const { model } = scripted([call('ask'), '{"port":"West"}', 'Inner answer', 'Outer answer']);
    const execute = async (_, { signal }) => [
      (await model.generateObject({ schema: port, prompt: 'Which?', signal })).object.port,
      (await model.chat().send('Hi', { signal }).result).text,
    ];
    const result = await model.chat({ tools: { ask: tool({ execute }) } }).send('Go').result;
    expect(result).toMatchObject({ text: 'Outer answer', calls: [{ output: ['West', 'Inner answer'] }] });
  });

  it("may replace the history before its run's message, which its own turn then follows", async () => {
    const { model, prompts } = scripted([call('compact'), 'ok']);
    const execute = () => {
      chat.messages = [{ role: 'user', content: 'Summary' }, chat.messages[1]];
    };
    const chat = model.chat({
      tools: { compact: tool({ execute }) },
      messages: [{ role: 'user', content: 'A long story' }],
    });
    await chat.send('Sum it up').result;
    expect(roles(chat)).toBe('user user assistant tool assistant');
    expect(prompts[1]).toContain('Summary');
    expect(prompts[1]).not.toContain('A long story');
  });

  it('may queue a message on its own chat', async () => {
    let queued;
    const execute = () => {
      queued = chat.send('Next');
    };
    const chat = scripted([call('queue'), 'First', 'Second']).model.chat({ tools: { queue: tool({ execute }) } });
    expect((await chat.send('Go').result).text).toBe('First');
    expect((await queued.result).text).toBe('Second');
  });
});
