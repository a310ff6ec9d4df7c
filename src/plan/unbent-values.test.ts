import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { SAMPLES } from '../formats/testing/samples.js';
import { acceptsText, seededRandom } from '../mask/testing/walk.js';
import { callWith, speltCall } from './testing/spelt-calls.js';
import { callsOf, object, read, templateOf, turnOf } from './testing/turns.js';

/** One format for each way of writing values. */
const FORMATS = SAMPLES.filter(({ name }) => /^(hermes|qwen-xml|glm|gemma-4|lfm2|minicpm5)$/.test(name));

describe.each(FORMATS)('in $title', ({ title }) => {
  const template = templateOf(title);
  const random = seededRandom(1);

  /** What the reader makes of a call, which the mask must admit. */
  function outcomeOf(schema, call) {
    const turn = turnOf(template, { f: schema }, { toolChoice: 'required' });
    expect(acceptsText(turn.automaton, call), call).toBe(true);
    return read(turn, call.split(''));
  }

  test.each([
    ['1e6', z.int()],
    ['433.92e6', z.number()],
    ['5e-7', z.number().multipleOf(1e-8)],
    ['470e-9', z.number().min(0).max(0.001)],
    ['12.0', z.int().max(12)],
    ['1e6', z.literal([1, 1e6])],
    ['100000000000000000000', z.number()],
  ])('the number %s is the one that was written', (text, v) => {
    const outcome = outcomeOf(
      z.object({ v }),
      callWith(template, () => text),
    );
    expect(callsOf(outcome)).toEqual([['f', { v: Number(text) }]]);
  });

  test('an integer that JavaScript would round is admitted, and then refused with advice', () => {
    for (const schema of [
      object({ v: { type: 'integer' } }),
      object({ v: { type: 'number' } }),
      z.object({ v: z.int() }),
    ]) {
      const { error } = outcomeOf(
        schema,
        callWith(template, () => '-1790123456789012345'),
      );
      expect(error).toMatchObject({ code: 'invalid-input', pointer: '/v', message: expect.stringContaining('string') });
    }
  });

  test.each([
    ['a listed string that looks like null', 'v', { enum: ['None', 'Mild', null] }, 'None'],
    ['a listed string that holds closing marks', 'v', { enum: ['a', 'a</arg_value></parameter><|"|></param>b'] }],
    ['a duration that skips a unit', 'v', { type: 'string', format: 'duration' }, 'PT1H5S'],
    ['a key with a space', 'first name', { type: 'string' }, 'Ana'],
    ['a key with delimiters', 'dc:a[b]>c=d<e', { type: 'string' }, 'Ana'],
    [
      'undeclared keys with spaces and signs',
      'v',
      { type: 'object' },
      { 'New York': 1, '12:30': 2, '/a/{id}': 3, '': 4 },
    ],
    [
      'a key that only `dependentRequired` names',
      'v',
      { properties: { a: {} }, dependentRequired: { a: ['b'] } },
      { a: 1, b: 2 },
    ],
    ['keys beside a `required` with no `properties`', 'v', { type: 'object', required: ['id'] }, { id: 1, more: 2 }],
  ])('%s can be written', (_, key, schema, value = schema.enum.at(-1)) => {
    const outcome = outcomeOf(object({ [key]: schema }), speltCall(template, value, random, key));
    expect(callsOf(outcome)).toEqual([['f', { [key]: value }]]);
  });

  test('a listed string that ends in half an emoji can be written as the prompt shows it', () => {
    const schema = object({ v: { enum: ['Bake', 'Bake \ud83c'] } });
    expect(turnOf(template, { f: schema }).prompt).toContain('Bake \ufffd');
    const outcome = outcomeOf(schema, speltCall(template, 'Bake \ufffd', random));
    expect(callsOf(outcome)).toEqual([['f', { v: 'Bake \ud83c' }]]);
  });

  test('a tool takes any object unless it lists its properties', () => {
    const call = speltCall(template, [1], random, 'any key');
    for (const schema of [{ type: 'object' }, {}])
      expect(callsOf(outcomeOf(schema, call))).toEqual([['f', { 'any key': [1] }]]);
    for (const schema of [object({}), undefined, z.object({})]) {
      const turn = turnOf(template, { f: schema }, { toolChoice: 'required' });
      expect([acceptsText(turn.automaton, call), read(turn, call).type]).toEqual([false, 'invalid']);
    }
  });
});
