import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import fc from 'fast-check';
import * as v from 'valibot';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { compileSchema } from '../../automaton/compile-schema.js';
import { runs } from '../../automaton/testing/arbitraries.js';
import { SAMPLES } from '../../formats/testing/samples.js';
import { acceptsText, seededRandom } from '../../mask/testing/walk.js';
import { speltCall } from '../../plan/testing/spelt-calls.js';
import { read, templateOf, turnOf } from '../../plan/testing/turns.js';
import { call, scripted } from '../testing/harness.js';
import { NUMBERS, STRINGS, zodCase } from '../testing/zod-cases.js';
import { validateWithLibrary } from './validate-with-library.js';

const TEMPLATES = SAMPLES.map(({ title }) => templateOf(title));

/** The mask admits a call with this value, and what the run would hand to the handler is what the library makes of it. */
async function expectHandled(template, schema, value, random) {
  const turn = turnOf(template, { f: schema }, { toolChoice: 'required' });
  const text = speltCall(template, value, random);
  expect(acceptsText(turn.automaton, text), text).toBe(true);
  const { calls, error } = read(turn, text);
  expect(error?.message, text).toBeUndefined();
  const expected = await schema['~standard'].validate({ v: value });
  expect(expected.issues).toBeUndefined();
  expect(await validateWithLibrary(schema, calls[0].input), text).toEqual({ value: expected.value });
}

describe('what Zod accepts reaches the handler', () => {
  test('for each of its string formats and number checks', { timeout: 300_000 }, async () => {
    const random = seededRandom(1);
    let turn = 0;
    for (const [leaf, values] of [...STRINGS, ...NUMBERS]) {
      const schema = z.object({ v: leaf });
      const accepted = fc.sample(values, { seed: 1, numRuns: 8 }).filter((value) => leaf.safeParse(value).success);
      expect(accepted.length, JSON.stringify(leaf.def)).toBeGreaterThan(0);
      const template = TEMPLATES[turn++ % TEMPLATES.length];
      for (const value of accepted) await expectHandled(template, schema, value, random);
    }
  });

  test('in any structure, spelling and format', { timeout: 3_000_000 }, async () => {
    const handled = fc.asyncProperty(zodCase, fc.nat(), async ([inner, value], seed) => {
      const schema = z.object({ v: inner });
      fc.pre(inner.safeParse(value).success);
      const random = seededRandom(seed);
      for (const template of TEMPLATES) await expectHandled(template, schema, value, random);
    });
    await fc.assert(handled, runs(25));
  });
});

test.each([
  ['Zod', z.url(), 'https://example.org/Čakovec?q[]=1'],
  ['Zod', z.string().regex(/^#[0-9a-f]{6}$/i), '#00FFAA'],
  ['Zod', z.iso.duration(), 'P1Y35D'],
  ['Zod', z.email().max(99).describe('Theirs').optional(), 'a@b-.cd'],
  ['Valibot', v.pipe(v.string(), v.url()), 'https://example.org/Čakovec?q[]=1'],
  ['Valibot', v.pipe(v.string(), v.isoDateTime()), '2024-05-01T10:30'],
  ['Valibot', v.pipe(v.string(), v.isoTime()), '10:30'],
  ['Valibot', v.pipe(v.string(), v.regex(/^ab$/i)), 'AB'],
  ['Valibot', v.pipe(v.string(), v.email()), 'Ana@Example.org'],
  ['Valibot', v.pipe(v.string(), v.trim(), v.maxLength(2)), ' ab '],
  ['Valibot', v.pipe(v.string(), v.toLowerCase(), v.regex(/^[a-z]+$/), v.description('A slug')), 'AB'],
  [
    'Valibot',
    v.pipe(
      v.string(),
      v.check((text) => text !== 'no'),
    ),
    'yes',
  ],
  ['Valibot', v.looseObject({ a: v.string() }), { a: 'x', b: 1 }],
  ['Zod', z.union([z.string(), z.undefined()]), 'a'],
  ['ArkType', type('string.url'), 'https://example.org/Čakovec?q[]=1'],
  ['ArkType', type('string.date.parse'), '2024-05-01'],
])('the mask is no narrower than %s', async (library, field, value) => {
  const wrap = { Zod: z.object, Valibot: (shape) => toStandardJsonSchema(v.object(shape)), ArkType: type };
  await expectHandled(templateOf('hermes'), wrap[library]({ v: field }), value, seededRandom(1));
});

test('and it still holds a string to what the library asks', () => {
  const { automaton } = compileSchema(
    z
      .string()
      .regex(/^#[0-9a-f]{6}$/i)
      .startsWith('#0'),
  );
  expect(['#00FFAA', '#00FFAG', '#10FFAA'].map((text) => acceptsText(automaton, `"${text}"`))).toEqual([
    true,
    false,
    false,
  ]);
  const { report, validate } = compileSchema(z.url());
  expect([report, validate('https://')]).toMatchObject([[{ keyword: 'format' }], [{ keyword: 'format' }]]);
});

/** The inputs that a handler gets when the model writes these, one after another. */
async function handlerInputs(input, ...written) {
  const inputs = [];
  const { model } = scripted([...written.map((each) => call('f', each)), 'Done.']);
  await model.chat({ tools: { f: { input, execute: (given) => inputs.push(given) } } }).send('Go').result;
  return inputs;
}

test('a coerced date reaches the handler as a Date, and a coerced bigint whole', async () => {
  const input = z.object({ at: z.coerce.date().optional(), id: z.coerce.bigint() });
  expect(await handlerInputs(input, { at: 'soon', id: 1 }, { at: '2024-05-01', id: '1790123456789012345' })).toEqual([
    { at: new Date('2024-05-01'), id: 1790123456789012345n },
  ]);
});

test.each([
  [z.date(), /z\.iso\.datetime\(\).*z\.coerce\.date\(\)/],
  [z.bigint().optional(), /z\.coerce\.bigint\(\)/],
  [z.set(z.string()), /z\.array\(\)/],
  [z.string().regex(new RegExp(['^', 'p{L}+$'].join('\\'))), /Add the u flag/],
])('a type that cannot work is refused by its field, with what to use', (due, advice) => {
  expect(() => compileSchema(z.object({ due }))).toThrow(
    expect.objectContaining({
      code: 'invalid-schema',
      pointer: '/properties/due',
      message: expect.stringMatching(advice),
    }),
  );
});

test('a Valibot action that has no JSON form is still checked', async () => {
  const input = toStandardJsonSchema(v.object({ name: v.pipe(v.string(), v.trim(), v.nonEmpty()) }));
  expect(await handlerInputs(input, { name: ' ' }, { name: ' Ana ' })).toEqual([{ name: 'Ana' }]);
});

describe("a library's own check cannot hang the page", () => {
  const title = 'Quarterly report for the northern region and all of its many customers.';
  const words = /^(\w+\s?){1,100}$/;

  test('since it is not run on a value that the validator has refused', async () => {
    const seen = [];
    const input = z.object({
      title: z
        .string()
        .regex(words)
        .refine((text) => seen.push(text)),
    });
    expect(await handlerInputs(input, { title }, { title: 'Report' })).toEqual([{ title: 'Report' }]);
    expect(seen).toEqual(['Report']);
  });

  test('where Valibot would backtrack', async () => {
    const input = toStandardJsonSchema(v.object({ title: v.union([v.pipe(v.string(), v.regex(words)), v.string()]) }));
    expect(await handlerInputs(input, { title })).toEqual([{ title }]);
  });

  test.each([
    ['in a branch that the value does not take', z.union([z.string().regex(words), z.string()])],
    ['on its way to a match', z.string().regex(/^(\w+\s?)+$|\.$/)],
    ['after a transform', z.string().transform(String).pipe(z.string().regex(words).catch(title))],
    [
      'beside an async check',
      z.lazy(() =>
        z
          .string()
          .regex(words)
          .or(z.string().refine(async () => true)),
      ),
    ],
  ])('where it would backtrack %s', async (_, field) => {
    expect(await handlerInputs(z.object({ title: field }), { title })).toEqual([{ title }]);
    expect(Object.hasOwn(words, 'test')).toBe(false);
  });
});
