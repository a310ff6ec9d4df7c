import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { ToolmaskError } from '../../errors.js';
import { fields, pick } from '../../fields.js';
import { evaluate, scriptedModel } from './index.js';

const handler = vi.fn();
const tools = {
  add: { examples: ['buy milk'], input: z.object({ item: z.string(), count: z.int().default(1) }), execute: handler },
  clear: { needsApproval: handler, execute: handler },
};
const add = (item) => ({ name: 'add', input: { item } });
const CLEAR = { name: 'clear' };

test.each([
  ['fixed', tools],
  ['given by a function', async () => tools],
])('judges each case and runs no handler, with tools that are %s', async (_, given) => {
  const trials = [
    [{ text: 'Milk', tool: 'add', input: { item: 'milk' } }, { calls: [add('milk')] }],
    [{ text: 'Tea', tool: 'add', input: { count: 1, item: 'tea' } }, { calls: [add('tea')] }],
    [{ text: 'Hi', tool: null }, 'Hello.'],
    [{ text: 'Rice', tool: 'add', input: { item: 'rice' } }, { calls: [add('ice')] }],
    [{ text: 'Eggs', tool: 'add' }, { calls: [CLEAR] }],
    [{ text: 'Jam', tool: 'add' }, { calls: [add('jam'), CLEAR] }],
    [{ text: 'Thanks', tool: null }, { calls: [CLEAR] }],
    [{ text: 'Wipe it', tool: 'clear' }, 'No.'],
  ];
  const model = scriptedModel(trials.map(([, reply]) => reply));
  const report = await evaluate(
    model,
    { tools: given },
    trials.map(([each]) => each),
  );
  expect(report).toMatchObject({ right: 3, total: 8 });
  expect(report.failures[0]).toEqual({ ...trials[3][0], got: { tool: 'add', input: { item: 'ice' } } });
  expect(`${report}`).toBe(`3 of 8 right.

Wanted add, got clear (2)
  "Eggs"
  "Jam"

add, with another input (1)
  "Rice": wanted {"item":"rice"}, got {"item":"ice"}

Wanted no tool, got clear (1)
  "Thanks"

Wanted clear, got no tool (1)
  "Wipe it"`);
  expect(handler).not.toHaveBeenCalled();
});

test('a case has its own earlier messages, and none of the case before it', async () => {
  const model = scriptedModel(['One.', 'Two.']);
  const messages = [
    { role: 'user', content: 'Earlier' },
    { role: 'assistant', content: 'Yes?' },
  ];
  await evaluate(model, { tools }, [
    { text: 'First', tool: null, messages },
    { text: 'Second', tool: null },
  ]);
  expect(model.requests[0].prompt).toMatch(/Earlier.*First/s);
  expect(model.requests[1].prompt).not.toMatch(/Earlier|First/);
});

test("a model that never makes a valid call fails the case, but the engine's fault is thrown", async () => {
  const cases = [{ text: 'Milk', tool: 'add' }];
  const { failures } = await evaluate(scriptedModel([{ calls: [add(7)] }]), { tools, maxRetries: 0 }, cases);
  expect(failures[0].got).toMatchObject({ tool: null, error: { code: 'max-retries' } });
  const broken = scriptedModel([new ToolmaskError('device-lost', 'Gone.')]);
  await expect(evaluate(broken, { tools }, cases)).rejects.toMatchObject({ code: 'device-lost' });
});

test.each([
  [[{ text: 'Milk' }], /null if no call/],
  [[{ text: 'Milk', tool: 'ad' }], /"ad", which is not among/],
  [[{ text: 'Milk', tool: 'add', inputs: {} }], /Did you mean `input`/],
  [{ text: 'Milk', tool: 'add' }, /list of cases/],
])('bad cases are refused before any is run: %#', async (cases, advice) => {
  await expect(evaluate(scriptedModel([]), { tools }, cases)).rejects.toThrow(advice);
});

test('the report shows only the keys that differ, and the question that was asked', async () => {
  const input = fields({ size: pick(['small', 'large']), colour: pick(['red', 'blue'], { ask: 'What colour?' }) });
  const model = scriptedModel([{ calls: [{ name: 'order', input: { size: 'large' } }] }]);
  const cases = [{ text: 'A large crimson one', tool: 'order', input: { size: 'large', colour: 'red' } }];
  const report = await evaluate(model, { tools: { order: { input } } }, cases);
  expect(String(report)).toContain('wanted {"colour":"red"}, got {}, and the question "What colour?"');
});

test('stops a long answer in words, which counts as no call', async () => {
  const model = scriptedModel(() => ({ text: 'word '.repeat(2000), calls: [CLEAR] }), { delay: 1 });
  const report = await evaluate(model, { tools }, [
    { text: 'Tell me a story', tool: null },
    { text: 'Wipe it', tool: 'clear' },
  ]);
  expect(report.failures).toEqual([{ text: 'Wipe it', tool: 'clear', got: { tool: null } }]);
});
