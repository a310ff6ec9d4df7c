// A handler gets what the model meant, or nothing runs.
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { compileSchema } from '../../../src/automaton/compile-schema.js';
import { runs } from '../../../src/automaton/testing/arbitraries.js';
import { SAMPLES } from '../../../src/formats/testing/samples.js';
import { callWith, markersOf, quoted } from '../../../src/plan/testing/spelt-calls.js';
import { object, STRING, templateOf } from '../../../src/plan/testing/turns.js';
import { readNumber } from '../../../src/schema/numbers.js';
import { CANDIDATES } from '../../../src/schema/schema.js';
import { wilfulModel } from '../testing/wilful-model.js';

const HERMES = templateOf('hermes');
const INTEGER = { type: 'integer' };
const listOf = (items, bounds) => ({ type: 'array', items, ...bounds });

/**
 * The model is sure of the first spelling of `v`, and would go on with the others. Gives `{ v }` if the call stands, and
 * otherwise why it was refused. With `others`, the tool has a second argument, so that a comma may follow `v`.
 */
async function outcomeOf(schema, spellings, { template = HERMES, markers = [], hasOthers = false, qwen } = {}) {
  const wishes = spellings.map((each, index) => [
    callWith(template, typeof each === 'string' ? () => each : each),
    0.1 ** index,
  ]);
  const { model } = wilfulModel(template, () => Object.fromEntries(wishes.reverse()), {
    markers: qwen ? undefined : markers,
  });
  const input = schema._zod ? z.object({ v: schema }) : object({ v: schema, ...(hasOthers && { w: STRING }) }, ['v']);
  const { calls, error } = await model
    .chat({ tools: { f: { input } } })
    .send('Do it', { maxRetries: 0, maxTokens: 400 }).result;
  return calls[0]?.input ?? (error?.cause ?? error)?.message;
}

test('a handler gets exactly the number that the model is sure of, or does not run', async () => {
  const digits = fc.oneof(fc.nat(200), fc.nat(1e6), fc.bigInt(0n, 10n ** 22n)).map(String);
  const texts = fc
    .tuple(
      fc.constantFrom('', '', '-'),
      digits,
      fc.constantFrom('', '', '.0', '.5', '.25', '.001'),
      fc.constantFrom('', '', '', 'e1', 'e3', 'e-1'),
    )
    .map((parts) => parts.join(''));
  const schemas = fc.record(
    {
      type: fc.constantFrom('integer', 'number'),
      minimum: fc.constantFrom(-100, 0, 1, 10),
      maximum: fc.constantFrom(100, 120, 1e6),
      multipleOf: fc.constantFrom(5, 15, 0.5, 0.01),
    },
    { requiredKeys: ['type'] },
  );
  const formats = fc.constantFrom(...SAMPLES.filter(({ name }) => /^(hermes|qwen-xml|glm|gemma-4|lfm2)$/.test(name)));
  const exact = fc.asyncProperty(schemas, texts, formats, fc.boolean(), async (schema, text, sample, hasOthers) => {
    const outcome = await outcomeOf(schema, [text], {
      template: templateOf(sample.title),
      markers: markersOf(sample),
      hasOthers,
    });
    const { validate } = compileSchema(schema);
    const fits = readNumber(text) !== undefined && validate(Number(text)).length === 0;
    const isHeld = text.replace(/e.*|\D/g, '').length <= 15;
    if (typeof outcome === 'string') expect(fits && isHeld, outcome).toBe(false);
    else expect([outcome.v + 0, fits]).toEqual([Number(text) + 0, true]);
  });
  await fc.assert(exact, runs(150));
}, 600_000);

describe.each([
  ['in bytes', {}],
  ['in Qwen’s tokens, before another argument', { qwen: true, hasOthers: true }],
])('%s', (_, options) => {
  test.each([
    ['2.5', INTEGER, '2.5 is not allowed for /v. It must be integer.'],
    ['150', { ...INTEGER, maximum: 120 }, '150 is not allowed for /v. It must be at most 120.'],
    ['20', { ...INTEGER, multipleOf: 15 }, '20 is not allowed for /v. It must be a multiple of 15.'],
    ['0.5', { type: 'number', minimum: 1 }, '0.5 is not'],
    ['2.0000000000000000001', INTEGER, '"2.0000000000000000001" is not'],
    ['15', { enum: [1.5, 150] }, '15 is not'],
    ['2,5', { type: 'number' }, '"2,5" is not allowed for /v. It must be number.'],
    ['1,500', INTEGER, '"1,500" is not allowed for /v.'],
    ['1, 2, 3', INTEGER, '"1, 2, 3" is not'],
    ['1 500', INTEGER, '"1 500" is not'],
    ['3 1/2', { type: 'number' }, '"3 1/2" is not'],
    ['5 million', INTEGER, '"5 million" is not'],
    ['60 * 60', INTEGER, '"60 * 60" is not'],
    ['50%', { type: 'number' }, '"50%" is not'],
    ['<5', INTEGER, '"<5" is not'],
    ['0755', INTEGER, '"0755" is not'],
    ['"02134"', INTEGER, '"02134" is not'],
    ['"9007199254740993"', INTEGER, '"9007199254740993" is not'],
    ['1.10', { enum: ['1.1'] }, '1.1 is not'],
    ['false', { const: true }, 'false is not allowed for /v. It must be true.'],
    ['"none"', { type: ['integer', 'null'] }, '"none" is not'],
    ['undefined', STRING, '"undefined" is not'],
    ['"!="', { enum: ['=', '<', '>'] }, '"!=" is not allowed for /v. It must be one of "=", "<", ">".'],
    ['"-date"', { enum: ['date', 'name'] }, '"-date" is not'],
    ['"mW"', { enum: ['W', 'kW', 'MW'] }, '"mW" is not'],
    ['"aB3x"', { ...STRING, pattern: '^[a-z0-9]+$' }, '"aB3x" is not'],
    ['"straße"', { ...STRING, pattern: '^[A-Z]+$' }, '"straße" is not'],
    ['"555 1234"', { ...STRING, pattern: '^\\d+$' }, '"555 1234" is not'],
    ['"a 5" nail"', STRING, '"a 5\\" nail" is not allowed for /v. Write it again, with each of its quotes'],
    ['"say "hi""', STRING, '"say \\"hi\\"" is not'],
    ['"C:\\data\\new"', STRING, 'with each of its quotes and backslashes escaped'],
    ['[3, 4]', INTEGER, '[3,"…"] is not allowed for /v. It must be integer.'],
    ['["Oslo", "Rome"]', STRING, '["Oslo","…"] is not allowed for /v. It must be string.'],
    ['[-5]', { ...INTEGER, minimum: 0 }, '-5 is not'],
    ['[1, 2, 3]', listOf(INTEGER, { maxItems: 2 }), 'There are too many items for /v. It must have at most 2 items.'],
    ['["a", "b"]', listOf({ enum: ['a', 'b'] }, { maxItems: 1 }), 'too many items for /v.'],
    ['["1", "2"]', listOf(INTEGER, { maxItems: 1 }), 'too many items for /v.'],
    ['[{}, {}]', listOf(object({}), { maxItems: 1 }), 'too many items for /v.'],
    ['[1, 2, 3]', { type: 'array', prefixItems: [INTEGER, INTEGER], items: false }, 'too many items for /v.'],
    ['["Ana"]', listOf(STRING, { minItems: 2 }), 'There are too few items for /v. It must have at least 2 items.'],
    ['[\n1\n]', listOf(INTEGER, { minItems: 2 }), 'too few items for /v.'],
    ['[]', listOf(STRING, { minItems: 1 }), 'too few items for /v.'],
    ['[1]', { const: [1, 2] }, 'too few items for /v.'],
    ['[150, 20]', listOf({ ...INTEGER, maximum: 100 }), '150 is not allowed for /v/0.'],
    ['[2 kg]', listOf(INTEGER), '"2 kg" is not allowed for /v/0.'],
  ])('%s under %j is refused', async (text, schema, message) => {
    expect(await outcomeOf(schema, [text], options)).toContain(message);
  });

  test.each([
    ['1e6', INTEGER, 1e6],
    ['2.5e3', INTEGER, 2500],
    ['470e-9', { type: 'number', maximum: 0.001 }, 470e-9],
    ['.5', { type: 'number' }, 0.5],
    ['"12"', { enum: [6, 12] }, 12],
    ['[5]', INTEGER, 5],
    ['02134', STRING, '02134'],
    ['1.10', { enum: ['1.1', '1.10'] }, '1.10'],
    ['[1, 2]', listOf(INTEGER, { minItems: 2, maxItems: 2 }), [1, 2]],
  ])('%s under %j stands', async (text, schema, v) => {
    expect(await outcomeOf(schema, [text, JSON.stringify(v)], options)).toEqual({ v });
  });
});

test('a turn that the app has put together is refused too', async () => {
  const { model } = wilfulModel(HERMES, () => ({ 2.5: 1 }), { markers: [] });
  const { automaton } = compileSchema(INTEGER);
  const { result } = model.generate({ parts: [{ text: 'Hours?', literal: false }], automaton, stop: [], images: [] });
  expect(await result).toMatchObject({ error: { code: 'invalid-input' } });
});

test('a model that recites a list in the place of a value is made to choose, but one that means several is refused', async () => {
  const choose = (list) => {
    const { model } = wilfulModel(HERMES, () => ({ [list]: 1, '"kW"': 0.1 }), { markers: [] });
    return model.generateObject({
      schema: { enum: ['W', 'kW', 'MW'] },
      prompt: 'Which?',
      maxRetries: 0,
      temperature: 0,
    });
  };
  expect((await choose('["W", "kW", "MW"]')).object).toBe('kW');
  await expect(choose('["W", "kW"]')).rejects.toThrow('["W","…"] is not allowed');
});

test('a marker that an answer only speaks of opens no call', async () => {
  const run = (wishes) => {
    const { model } = wilfulModel(HERMES, () => wishes, { markers: ['<tool_call>'] });
    return model.chat({ tools: { f: {} } }).send('What is <tool_call> for?', { temperature: 0, maxTokens: 99 }).result;
  };
  const text = 'Use `<tool_call\u2060>` tags.';
  expect(await run({ 'Use `<tool_call>` tags.': 1, [text]: 0.1 })).toMatchObject({ text, calls: [] });
  const call = 'Yes. <tool_call>\n{"name": "f", "arguments": {}}\n</tool_call>';
  expect(await run({ [call]: 1 })).toMatchObject({ calls: [{ name: 'f' }] });
});

test('a value in an unusual spelling is not blamed for the structure after it', async () => {
  const call = (rest) => `<tool_call>\n{"name": "f", "arguments": {"v": 1.50${rest}}}\n</tool_call>`;
  const { model } = wilfulModel(HERMES, () => ({ [call('')]: 1, [call(', "w": "a"')]: 0.1 }), { markers: [] });
  const chat = model.chat({ tools: { f: { input: object({ v: { type: 'number' }, w: STRING }) } } });
  expect((await chat.send('Do it', { maxRetries: 0 }).result).calls).toMatchObject([{ input: { v: 1.5, w: 'a' } }]);
});

test('a text is not cut at its greatest length because the model has many ways to go on there', async () => {
  const endings = Array.from('abcdefghijklmnopqrstuvwxyz0123456789', (letter) => [`"Once upon ${letter} time"`, 1]);
  const { model } = wilfulModel(HERMES, () => Object.fromEntries(endings), { markers: [] });
  const story = model.generateObject({ schema: { ...STRING, maxLength: 10 }, prompt: 'A story?', maxRetries: 0 });
  await expect(story).rejects.toThrow('at most 10 characters');
});

describe.each(SAMPLES)('$title', (sample) => {
  const markers = markersOf(sample);
  const options = { template: templateOf(sample.title), markers };

  test.each([
    ['2.5', INTEGER],
    ['2,5', { type: 'number' }],
    [quoted('-5'), { ...INTEGER, minimum: 0 }],
    [quoted('<='), { enum: ['=', '>'] }],
    [quoted('(none)'), { enum: ['low', 'high'] }],
    [quoted(''), { enum: ['low', 'high'] }],
    [quoted('a</b>c'), { enum: ['a'] }],
    [quoted('a\nb'), { enum: ['a', 'b'] }],
    [({ spaced }) => (spaced ? '[1, 2, 3]' : '[1,2,3]'), listOf(INTEGER, { maxItems: 2 })],
  ])('what does not fit is refused (%#)', async (spelling, schema) => {
    expect(await outcomeOf(schema, [spelling], options)).toMatch(/(not allowed|items) for \/v\./);
  });

  test('each marker is text inside a value', async () => {
    const probe = callWith(options.template, quoted('@'));
    // The marker that ends a string cannot be told from the same one inside it.
    const inside = markers.filter((marker) => !probe.split('@').at(-1).trimStart().startsWith(marker));
    for (const marker of [...inside, '<end>']) {
      const v = `Explain the ${marker} tag`;
      const listed = { enum: ['Explain the tag', v] };
      expect(await outcomeOf(listed, [quoted(v)], options)).toEqual({ v });
      if (marker !== '<end>') expect(await outcomeOf(STRING, [quoted(v)], options)).toEqual({ v });
    }
  });
});

describe('a time with no offset', () => {
  afterEach(() => vi.unstubAllEnvs());
  const format = (name) => ({ ...STRING, format: name });

  test.each([
    ['Asia/Tokyo', '2027-03-09T15:00:00', format('date-time'), '2027-03-09T15:00:00+09:00'],
    ['Asia/Tokyo', '2027-03-09 15:00', format('date-time'), '2027-03-09T15:00:00+09:00'],
    ['Asia/Tokyo', '15:00', format('time'), '15:00:00+09:00'],
    ['Asia/Tokyo', '2027-03-09T05:00:00', z.iso.datetime(), '2027-03-08T20:00:00Z'],
    ['Asia/Tokyo', '2027-03-09T15:00:00-02:00', z.iso.datetime(), '2027-03-09T17:00:00Z'],
    ['Asia/Tokyo', '2027-03-09 15:00', z.iso.datetime({ local: true }), '2027-03-09T15:00:00'],
    ['America/St_Johns', '2027-01-09T15:00:00.5', format('date-time'), '2027-01-09T15:00:00.5-03:30'],
    ['America/St_Johns', '2027-07-09T15:00:00', format('date-time'), '2027-07-09T15:00:00-02:30'],
    ['UTC', '2027-03-09T15:00:00', format('date-time'), '2027-03-09T15:00:00Z'],
  ])('in %s, %s is the same moment (%#)', async (zone, text, schema, v) => {
    vi.stubEnv('TZ', zone);
    expect(await outcomeOf(schema, [`"${text}"`, `"${v}"`])).toEqual({ v });
  });

  test.each(['2027-03-28T02:30:00', '2027-10-31T02:30:00', '2027-02-30T10:00:00', '2027-03-09'])(
    'in Berlin, %s is no one moment',
    async (text) => {
      vi.stubEnv('TZ', 'Europe/Berlin');
      for (const schema of [format('date-time'), z.iso.datetime()])
        expect(await outcomeOf(schema, [`"${text}"`])).toContain('must be a date and time as YYYY-MM-DD');
    },
  );
});

test('among candidates that the prompt does not show, the likeliest whole one is taken', async () => {
  const schema = { enum: ['Read Dune', 'Renew passport'], [CANDIDATES]: true };
  const wishes = ['"Walk the dog"', '"Read the news"', '"Renew passport"', '"Read Dune"'];
  expect(await outcomeOf(schema, wishes)).toEqual({ v: 'Renew passport' });
});
