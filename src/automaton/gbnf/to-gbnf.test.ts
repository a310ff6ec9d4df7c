import { expect, test } from 'vitest';
import { object, turnOf } from '../../plan/testing/turns.js';
import { compileSchema } from '../compile-schema.js';
import { toGbnf } from './to-gbnf.js';

test.each([
  ['maxLength', { type: 'string', maxLength: 1_000_000 }],
  ['minLength', { type: 'string', format: 'email', minLength: 20 }],
  ['maxItems', { type: 'array', maxItems: 5000 }],
  ['uniqueItems', { type: 'array', items: { enum: [1, 2] }, uniqueItems: true }],
  ['contains', { type: 'array', contains: { const: 1 } }],
  ['minProperties', { type: 'object', minProperties: 1 }],
  ['dependentRequired', { type: 'object', dependentRequired: { a: ['b'] } }],
  ['pattern', { type: 'string', pattern: '(a)\\1' }],
])('%s is reported where a grammar cannot hold it', (keyword, schema) => {
  expect(toGbnf(compileSchema(object({ x: schema }))).report).toEqual([{ pointer: '/properties/x', keyword }]);
});

test("a turn's report names the tool", () => {
  const turn = turnOf('hermes', { save: object({ text: { type: 'string', maxLength: 5000 } }) }, { thinking: true });
  expect(toGbnf(turn).report).toEqual([{ tool: 'save', pointer: '/properties/text', keyword: 'maxLength' }]);
});

test.each([undefined, { budget: 9 }])('a grammar cannot count reasoning, so its limit is reported: %j', (thinking) => {
  expect(toGbnf(turnOf('hermes', { save: object({}) }, { thinking })).report).toEqual([
    { pointer: '', keyword: 'thinking' },
  ]);
});

test('a clone is refused', () => {
  const { automaton } = compileSchema(true);
  expect(() => toGbnf({ automaton: structuredClone(automaton) })).toThrow(
    expect.objectContaining({ code: 'invalid-option' }),
  );
});
