import { expect, test } from 'vitest';
import { pairResults } from './pair-results.js';

const calling = (...ids) => ({ role: 'assistant', tool_calls: ids.map((id) => ({ id })) });
const result = (id, content) => ({ role: 'tool', tool_call_id: id, content });
const outline = (...messages) =>
  pairResults(messages).map(({ index, pairings }) => [index, ...pairings.map(({ result }) => result?.content)]);

test('results go to their calls in any order, and to calls that share an id in turn', () => {
  const results = [result('b', 'B'), result('a', 'A1'), result('a', 'A2')];
  expect(outline(calling('a', 'a', 'b', 'c'), ...results)).toEqual([[0, 'A1', 'A2', 'B', undefined]]);
});

test('a result that answers no call of the message before it stands alone, and does not end the pairing', () => {
  const messages = [result('a'), calling('a', 'b'), result('x'), result('a', 'A'), { role: 'user' }, result('b')];
  expect(outline(...messages)).toEqual([[0], [1, 'A', undefined], [2], [4], [5]]);
});
