import fc from 'fast-check';
import { expect, test } from 'vitest';
import { object, STRING, templateOf } from '../../../src/plan/testing/turns.js';
import { wilfulModel } from '../testing/wilful-model.js';
import { Odds } from './odds.js';

const HERMES = templateOf('hermes');
const trip = object({ city: STRING, nights: { type: 'integer' }, board: { enum: ['half board', 'room only'] } });
const tools = { book_trip: { input: trip }, cancel_trip: { input: object({ id: STRING }) } };
const REQUEST = 'Book 12 nights in San Juan, room only.';
const call = (city, nights, board) =>
  `<tool_call>\n{"name": "book_trip", "arguments": {"city": "${city}", "nights": ${nights}, "board": "${board}"}}\n</tool_call>`;

async function write(wishes, options, modelOptions) {
  const { model } = wilfulModel(HERMES, () => wishes, modelOptions);
  const tokens = [];
  const onToken = (token) => tokens.push(token);
  const { usage, calls } = await model.chat({ tools }).send(REQUEST, { ...options, onToken }).result;
  return { tokens, usage, confidences: calls.map(({ confidence }) => confidence) };
}

test('drafts change no token, greedy or seeded, on a recurrent model too', async () => {
  const calls = fc
    .tuple(
      fc.constantFrom('San Juan', 'San José', 'Oslo'),
      fc.constantFrom(1, 12, 120),
      fc.constantFrom('half board', 'Room only'),
    )
    .map((values) => call(...values));
  const prose = fc.constantFrom(`You said: ${REQUEST} Done.`, 'You said: Book 12 nights in San Remo.');
  const replies = fc.oneof(
    calls,
    fc.tuple(calls, calls).map((both) => both.join('\n')),
    prose,
  );
  const wishes = fc.dictionary(replies, fc.integer({ min: 1, max: 4 }), { minKeys: 1, maxKeys: 4 });
  const check = async (wishes, temperature, seed, isRecurrent) => {
    const options = { temperature, seed, maxTokens: 150, maxRetries: 0 };
    const plain = await write(wishes, { ...options, drafts: false }, { isRecurrent });
    const drafted = await write(wishes, options, { isRecurrent });
    expect([drafted.tokens, drafted.confidences]).toEqual([plain.tokens, plain.confidences]);
  };
  await fc.assert(fc.asyncProperty(wishes, fc.constantFrom(0, 1), fc.nat(), fc.boolean(), check), {
    seed: 1,
    numRuns: 30,
  });
});

test('a call in the schema’s order and the user’s words takes a third of the steps', async () => {
  const wishes = { [call('San Juan', 12, 'room only')]: 1 };
  const [plain, drafted] = [await write(wishes, { drafts: false }), await write(wishes, {})];
  expect(drafted.usage.steps).toBeLessThanOrEqual(plain.usage.steps / 3);
});

test('guesses stop where they miss, or where a batch is no cheaper than its tokens one by one', () => {
  const odds = new Odds();
  const pays = (kind) => odds.of(kind) > odds.breakEven;
  expect([pays('number'), pays('key')]).toEqual([true, true]);
  for (let count = 0; count < 20; count++) odds.noteGuess('number', false);
  expect([pays('number'), pays('key')]).toEqual([false, true]);
  for (let count = 0; count < 20; count++) for (const tokens of [1, 4]) odds.notePass(tokens, 30 * tokens);
  expect(pays('key')).toBe(false);
});
