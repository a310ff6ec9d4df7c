import { expect, test } from 'vitest';
import { acceptsText } from '../mask/testing/walk.js';
import { createObjectTurn } from './object-turn.js';
import { object, QUESTION, read, STRING, streamed, templateOf } from './testing/turns.js';

const turnFor = (schema, title = 'hermes') =>
  createObjectTurn({ template: templateOf(title), schema, messages: QUESTION });
const turn = turnFor(object({ city: STRING, days: { type: 'integer' } }));
const JSON_TEXT = '{"city": "Ub", "days": 12}';

test('the prompt shows the schema, and the mask holds to it', () => {
  expect(turn.prompt).toContain('"days": {"type": "integer"}');
  const texts = [
    JSON_TEXT,
    `<think>Hm</think>\n${JSON_TEXT}`,
    '{"city": "Ub"}',
    '{"city": "Ub", "days": 1, "x": 1}',
    'Hi',
  ];
  expect(texts.map((text) => acceptsText(turn.automaton, text))).toEqual([true, true, false, false, false]);
});

test('reasoning, the JSON source and partial values stream apart', () => {
  const outcome = read(turn, `<think>Hm</think>\n\`\`\`json\n${JSON_TEXT}\n\`\`\``.split(''));
  expect(outcome).toMatchObject({ type: 'object', value: { city: 'Ub', days: 12 }, reasoning: 'Hm', text: JSON_TEXT });
  expect(streamed(outcome)).toBe(JSON_TEXT);
  const partials = outcome.events.filter(({ type }) => type === 'partial').map(({ value }) => JSON.stringify(value));
  expect([...new Set(partials)]).toEqual(['{}', '{"city":"U"}', '{"city":"Ub"}', '{"city":"Ub","days":12}']);
});

test.each([
  [{ type: 'integer' }, '12', 12],
  [{ type: 'null' }, 'null', null],
  [true, '["a"]', ['a']],
])('the root may be %j', (schema, text, value) => {
  expect(read(turnFor(schema), text)).toMatchObject({ type: 'object', value });
});

test('prose in place of a value is named in the error', () => {
  expect(read(turn, 'Lunch at noon').error.message).toBe('Expected a value but found "Lunch".');
});

test('a value that is cut off, does not fit or has more after it is invalid', () => {
  expect(read(turnFor({ type: 'integer' }), '12', { truncated: true }).error.code).toBe('max-tokens');
  expect(read(turn, '{"city": 1, "days": 1}').error).toMatchObject({ code: 'invalid-input', pointer: '/city' });
  for (const text of ['', '{"city"', `${JSON_TEXT}{}`]) expect(read(turn, text).error.code).toBe('malformed-output');
});

test("GPT-OSS's value goes in its final channel", () => {
  const harmony = turnFor({ type: 'integer' }, 'gpt-oss');
  const text = '<|channel|>analysis<|message|>Hm<|end|><|start|>assistant<|channel|>final<|message|>12<|return|>';
  expect(acceptsText(harmony.automaton, text)).toBe(true);
  expect(read(harmony, text)).toMatchObject({ value: 12, reasoning: 'Hm' });
});
