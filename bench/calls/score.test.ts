import { expect, test } from 'vitest';
import { isRight, isValid } from './score.js';

const parameters = {
  type: 'object',
  properties: { port: { type: 'string' }, days: { type: 'array' }, range: { type: 'object' } },
  required: ['port'],
};
const question = (...accepted) => ({
  tools: [{ name: 'tide', parameters }],
  expected: accepted.map((each) => ({ name: 'tide', accepted: each })),
});
const answer = (...inputs) => ({ finish: 'end', calls: inputs.map((input) => ({ name: 'tide', input })) });

test.each([
  [{ port: 'st-malo' }, true],
  [{ port: 'St. Malo', days: [1, 2], range: { low: 0 } }, true],
  [{ port: 'Brest' }, false],
  [{ port: 'St Malo', days: [2, 1] }, false],
  [{ port: 'St Malo', days: [1, 2, 3] }, false],
  [{ port: 'St Malo', range: { low: 0, high: 9 } }, false],
  [{ port: 'St Malo', range: {} }, false],
])('%j is right: %s', (input, right) => {
  const accepted = { port: ['St Malo'], days: [[1, 2], ''], range: [{ low: [0] }, ''] };
  expect(isRight(question(accepted), answer(input))).toBe(right);
});

test('parallel calls count in any order, each once', () => {
  const both = question({ port: ['North', 'South'] }, { port: ['North'] });
  expect(isRight(both, answer({ port: 'North' }, { port: 'South' }))).toBe(true);
  expect(isRight(both, answer({ port: 'North' }))).toBe(false);
  expect(isRight(both, answer({ port: 'North' }, { port: 'South' }, { port: 'South' }))).toBe(false);
});

test('an irrelevant question needs a finished answer with no call', () => {
  expect(isRight(question(), answer())).toBe(true);
  expect(isRight(question(), answer({ port: 'North' }))).toBe(false);
  expect(isRight(question(), { finish: 'malformed', calls: [] })).toBe(false);
});

test.each([{}, { port: 1 }, { port: 'North', colour: 'red' }])('%j is not valid', (input) => {
  expect(isValid(question(), answer(input))).toBe(false);
});
