import { describe, expect, test } from 'vitest';
import { spellValue } from '../../../src/automaton/testing/spell.js';
import { SAMPLES } from '../../../src/formats/testing/samples.js';
import { compilePlan } from '../../../src/plan/plan.js';
import { callWith } from '../../../src/plan/testing/spelt-calls.js';
import { object, QUESTION, templateOf } from '../../../src/plan/testing/turns.js';
import { wilfulModel } from '../testing/wilful-model.js';

const TASKS = { enum: ['Renew passport', 'Read Dune', '🎂 Bake a cake'] };
const HERMES = templateOf('hermes');
const GREEDY = { temperature: 0, maxTokens: 120 };

const usual = (template, value) =>
  callWith(template, (syntax, layout) => {
    if (typeof value !== 'string') return spellValue(value, syntax, () => 0);
    if (layout?.rawUntil) return value;
    const quote = syntax.strings.quote ?? '"';
    return quote + value + quote;
  });

/** The model wants to call `f` with the first value, and failing that with the others. After a retry it answers. */
async function send(schema, values, { template = HERMES, isRecurrent, spelt, ...options } = {}) {
  const replies = values.map((value, index) => [
    spelt ? callWith(template, () => value) : usual(template, value),
    0.1 ** index,
  ]);
  const answer = { [compilePlan({ template }).format === 'envelope' ? '{"text": "No."}' : 'No.']: 1 };
  const wishes = (_, turn) => (turn === 0 ? Object.fromEntries(replies) : answer);
  const { model, prompts } = wilfulModel(template, wishes, { isRecurrent });
  const run = model.chat({ tools: { f: { input: object({ v: schema }) } } }).send('Do it', { ...GREEDY, ...options });
  const events = [];
  for await (const event of run) events.push(event);
  const result = await run.result;
  const retries = events.filter(({ type }) => type === 'retry').map(({ error }) => error);
  return { ...result, values: result.calls.map(({ input }) => input.v), retries, prompts, events };
}

describe.each(SAMPLES.map(({ title }) => title))('%s', (title) => {
  const template = templateOf(title);

  test('a value that plainly names a listed one becomes it', async () => {
    const result = await send(TASKS, ['Bake a cake', 'Read Dune', '🎂 Bake a cake'], { template });
    expect(result).toMatchObject({ status: 'paused', values: ['🎂 Bake a cake'], retries: [] });
  });

  test.each([
    ['Walk the dog', TASKS, 'Read Dune', /"Walk the dog" is not allowed for \/v\. It must be one of "Renew passport"/],
    ['Read the news', TASKS, 'Read Dune', /"Read the news" is not/],
    ['Read Dune 2', TASKS, 'Read Dune', /"Read Dune 2" is not/],
    [1500, { type: 'integer', maximum: 100 }, 15, /1500 is not allowed for \/v\. It must be at most 100/],
  ])('%j does not run as something else', async (meant, schema, second, message) => {
    const result = await send(schema, [meant, second], { template, maxRetries: 0 });
    const cause = { code: 'invalid-input', tool: 'f', pointer: '/v', message: expect.stringMatching(message) };
    expect(result).toMatchObject({ status: 'failed', values: [], error: { code: 'max-retries', cause } });
  });
});

test.each([false, true])('the retry says what was meant and what is allowed (recurrent: %s)', async (isRecurrent) => {
  const { status, text, values, prompts } = await send(TASKS, ['Walk the dog', 'Read Dune'], { isRecurrent });
  expect({ status, text, values }).toEqual({ status: 'answered', text: 'No.', values: [] });
  for (const each of ['Walk the dog', ...TASKS.enum]) expect(prompts[1].slice(prompts[0].length)).toContain(each);
});

test('a recurrent model goes back to take the value that it named', async () => {
  const result = await send(TASKS, ['Read dune', 'Read Dune'], { isRecurrent: true });
  expect(result).toMatchObject({ values: ['Read Dune'], retries: [] });
});

test.each([
  ['"Walk the dog"', { enum: ['Read Dune'] }, '"Read Dune"'],
  ['1000', { type: 'integer', minimum: 0, maximum: 100 }, '100'],
  ['-5', { type: 'integer', minimum: 0 }, '5'],
  ['2.5', { type: 'integer' }, '2'],
  ['7', { type: 'integer', minimum: 10 }, '70'],
  ['null', { type: 'number' }, '0'],
  ['null', { type: 'string' }, '"null"'],
  ['"Quarterly report"', { type: 'string', maxLength: 9 }, '"Quarterly"'],
  ['"5551234"', { type: 'string', pattern: '^\\d{10}$' }, '"5551234000"'],
  ['"tomorrow"', { type: 'string', format: 'date' }, '"2020-01-01"'],
  ['["Walk the dog"]', { type: 'array', items: TASKS, uniqueItems: true }, '["Read Dune"]'],
  ['"Walk the dog"', { anyOf: [TASKS, { type: 'null' }] }, 'null'],
])('%s under %j is retried', async (meant, schema, second) => {
  const result = await send(schema, [meant, second], { spelt: true });
  expect(result).toMatchObject({ status: 'answered', values: [], retries: [{ code: 'invalid-input' }] });
  expect(result.retries[0].message).toMatch(/ It must /);
});

test.each([
  ['"5"', { type: 'integer' }, 5],
  ['+5', { type: 'integer' }, 5],
  ['94103', { type: 'string' }, '94103'],
  ['"true"', { type: 'boolean' }, true],
  ["'Read Dune'", TASKS, 'Read Dune'],
  ['"\\ud83c\\udf82 bake a cake"', TASKS, '🎂 Bake a cake'],
  ['"eur"', { type: 'string', pattern: '^[A-Z]{3}$' }, 'EUR'],
  ['"2026-03-01T10:00:00"', { type: 'string', format: 'date-time' }, '2026-03-01T10:00:00Z'],
  ['"one\ntwo"', { type: 'string' }, 'one\ntwo'],
  ['"\\d+"', { type: 'string' }, '\\d+'],
])('%s under %j is the same value, spelt otherwise', async (meant, schema, value) => {
  const result = await send(schema, [meant, JSON.stringify(value)], { spelt: true });
  expect(result).toMatchObject({ values: [value], retries: [] });
});

test('a tool that is not there is not swapped for the one that is, unless the app asks for a call', async () => {
  const call = (name) => `<tool_call>\n{"name": "${name}", "arguments": {}}\n</tool_call>`;
  const run = (name, options) => {
    const { model } = wilfulModel(HERMES, () => ({ [call(name)]: 1, [call('add_task')]: 0.1 }));
    return model.chat({ tools: { add_task: {} }, ...GREEDY, maxRetries: 0 }).send('Do it', options).result;
  };
  expect(await run('delete_task')).toMatchObject({
    calls: [],
    error: { cause: { code: 'unknown-tool', message: expect.stringContaining('. Call one of: add_task.') } },
  });
  // The name in the prompt's example stands for any tool.
  expect(await run('tool_name')).toMatchObject({ calls: [{ name: 'add_task' }] });
  expect(await run('addTask')).toMatchObject({ calls: [{ name: 'add_task' }] });
  expect(await run('delete_task', { toolChoice: 'required' })).toMatchObject({ calls: [{ name: 'add_task' }] });
});

test('a value that is taken back was never passed on', async () => {
  const { model } = wilfulModel(HERMES, () => ({ [usual(HERMES, 'Read dune')]: 1, [usual(HERMES, 'Read Dune')]: 0.1 }));
  const tools = { f: { input: object({ v: { enum: ['Read Dune', 'Read more'] } }) } };
  const turn = compilePlan({ template: HERMES, tools }).createTurn({ messages: QUESTION });
  let [text, tokens] = ['', ''];
  for await (const piece of model.generate(turn, { ...GREEDY, onToken: (token) => (tokens += token.text) }))
    text += piece;
  expect([text, tokens]).toEqual([usual(HERMES, 'Read Dune'), usual(HERMES, 'Read Dune')]);
});

describe('generateObject', () => {
  test.each([
    [TASKS, { '"Walk the dog"': 1, '"Renew passport"': 0.1 }, '"Walk the dog" is not allowed'],
    [object({ v: { type: 'integer', maximum: 100 } }), { '{"v": 1500}': 1, '{"v": 15}': 0.1 }, '1500 is not allowed'],
  ])(
    'asks again about a value that %j bans, and rejects if the model stays sure of it',
    async (schema, wishes, told) => {
      const { model, prompts } = wilfulModel(HERMES, () => wishes);
      await expect(model.generateObject({ schema, prompt: 'Which?', ...GREEDY })).rejects.toMatchObject({
        code: 'max-retries',
      });
      expect(prompts).toHaveLength(3);
      expect(prompts[1]).toContain(told);
    },
  );
});

test('`generate` ends a turn with an error where the model means a value that is not allowed', async () => {
  const wishes = { [usual(HERMES, 'Walk the dog')]: 1, [usual(HERMES, 'Read Dune')]: 0.1 };
  const { model } = wilfulModel(HERMES, () => wishes);
  const plan = compilePlan({ template: HERMES, tools: { f: { input: object({ v: TASKS }) } } });
  const { finish, error } = await model.generate(plan.createTurn({ messages: QUESTION }), GREEDY).result;
  expect([finish, error.code, error.pointer]).toEqual(['length', 'invalid-input', '/v']);
});

test('a model that is sure of nothing gets a valid call with no retry, and no confidence', async () => {
  const { model, prompts } = wilfulModel(HERMES, () => ({}));
  const tools = { f: { input: object({ v: TASKS, n: { enum: [1, 20] } }) } };
  const { calls } = await model.chat({ tools }).send('Do it', { toolChoice: 'required', maxCalls: 1, seed: 1 }).result;
  expect(TASKS.enum).toContain(calls[0].input.v);
  expect(calls[0].confidence).toBeLessThan(1e-6);
  expect(prompts).toHaveLength(1);
});

describe('confidence', () => {
  const call = (v) => usual(HERMES, v);
  const wishes = {
    [`${call('Read Dune')}\n${call('Renew passport')}`]: 3,
    [`${call('Read Dune')}\n${call('Read Dune')}`]: 1,
  };

  test.each([true, false])('is each call’s own probability (mask: %s)', async (constrain) => {
    const { model } = wilfulModel(HERMES, (_, turn) => (turn === 0 ? wishes : { 'Done.': 1 }));
    const asked = [];
    const needsApproval = (_, { confidence }) => asked.push(confidence) === 1;
    const chat = model.chat({ tools: { f: { input: object({ v: TASKS }), execute() {}, needsApproval } }, constrain });
    const paused = await chat.send('Do it', GREEDY).result;
    const resumed = await chat.approve(chat.pending.id).result;
    const expected = [expect.closeTo(1, 2), expect.closeTo(0.75, 1.7)];
    expect(asked).toEqual(expected);
    expect([...paused.calls, resumed.calls.at(-1)].map(({ confidence }) => confidence)).toEqual(expected);
  });
});
