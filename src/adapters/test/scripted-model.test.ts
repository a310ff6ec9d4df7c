import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { ToolmaskError } from '../../errors.js';
import { tool } from '../../plan/tools/tool.js';
import { collect, joined, ofType } from '../../run/testing/harness.js';
import { scriptedModel } from './index.js';

const input = z.object({ city: z.string() });

describe.each([[{}], [{ format: 'envelope' }], [{ refusals: true }]])('in a chat with %j', (options) => {
  it('plays calls and answers through the real loop and validator, and records each request', async () => {
    const model = scriptedModel([
      { calls: [{ name: 'weather', input: { city: 5 } }] },
      { reasoning: 'Look it up.', calls: [{ name: 'weather', input: { city: 'Novi  Sad\n' } }, { name: 'time' }] },
      'It is "warm" there.',
    ]);
    const execute = vi.fn(() => ({ degrees: 21 }));
    const tools = { weather: tool({ input, execute }), time: tool({ execute: () => 'noon' }) };
    const run = model.chat({ tools, ...options }).send('Weather?', { temperature: 0.3 });
    const events = await collect(run);

    expect(await run.result).toMatchObject({ status: 'answered', text: 'It is "warm" there.' });
    expect(execute).toHaveBeenCalledExactlyOnceWith({ city: 'Novi  Sad\n' }, expect.anything());
    expect(ofType(events, 'retry')).toMatchObject([{ error: { pointer: '/city' } }]);
    expect(joined(events, 'reasoning')).toBe('Look it up.');
    expect(ofType(events, 'text').length).toBeGreaterThan(1);
    expect(model.requests).toHaveLength(3);
    expect(model.requests[2]).toMatchObject({
      temperature: 0.3,
      prompt: expect.stringMatching(/\{"degrees":21\}.*noon/s),
    });
  });
});

it('plays refusals, objects, raw output and engine faults', async () => {
  const model = scriptedModel([
    { refusal: 'No.' },
    { object: { city: 'Split' } },
    { raw: '<think>Hm.</think>Hello' },
    new ToolmaskError('device-lost', 'The GPU is gone.'),
  ]);
  expect(await model.chat({ refusals: true }).send('Do it').result).toMatchObject({ status: 'refused', text: 'No.' });
  expect((await model.generateObject({ schema: input, prompt: 'Where?' })).object).toEqual({ city: 'Split' });
  expect((await model.chat().send('Hi').result).text).toBe('Hello');
  expect((await model.chat().send('Hi').result).error.code).toBe('device-lost');
});

it('takes replies from a function', async () => {
  const model = scriptedModel(async ({ prompt }) => (prompt.includes('ping') ? 'pong' : '?'));
  expect((await model.chat().send('ping').result).text).toBe('pong');
});

it('says when the script has run out, or is not one', async () => {
  const { error } = await scriptedModel([]).chat().send('Hi').result;
  expect(error.message).toContain('no reply for request 1');
  expect(() => scriptedModel('Hello')).toThrow(expect.objectContaining({ code: 'invalid-option' }));
});

it('can be stopped between words when it has a delay', async () => {
  const controller = new AbortController();
  const run = scriptedModel(['One two three'], { delay: 1 }).chat().send('Count', { signal: controller.signal });
  for await (const _ of run) controller.abort();
  expect(await run.result).toMatchObject({ status: 'aborted', text: 'One' });
});

it.each([
  ['an option', [[], { contextsize: 9 }], 'contextSize'],
  ["a reply's field", [[{ call: [] }]], 'calls'],
  ["a call's field", [[{ calls: [{ name: 'weather', inputs: {} }] }]], 'input'],
])('refuses %s that it does not know, and names the right one', (_, given, meant) => {
  const refusal = { code: 'invalid-option', message: expect.stringContaining(`\`${meant}\`?`) };
  expect(() => scriptedModel(...given)).toThrow(expect.objectContaining(refusal));
});
