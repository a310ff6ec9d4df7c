import { expect, test } from 'vitest';
import { callWith } from '../../../src/plan/testing/spelt-calls.js';
import { object, templateOf } from '../../../src/plan/testing/turns.js';
import { wilfulModel } from '../testing/wilful-model.js';
import { doubtAbout } from './doubt.js';

const TITLES = ['Renew passport', 'Read Dune', '🎂 Bake a cake', 'Oat milk', 'Call the bank', 'Call the dentist'];
const doubt = (text, choice, chance = 0.9, { listed = TITLES, isRetry = false } = {}) =>
  doubtAbout(choice, chance, listed, { text, aboutTools: 'finish_task: Marks a task as done.', isRetry });

test.each([
  ['Mark the cake task as done', 'Read Dune', ['🎂 Bake a cake']],
  ['I called the dentist', 'Call the bank', ['Call the dentist']],
  ['Got the almond milk', 'Oat milk', []],
  ['Got the almond milk', 'Read Dune', []],
])('%j speaks against %j', (text, choice, better) => {
  expect(doubt(text, choice)).toEqual(better);
});

test.each([
  ['I renewed my passport', 'Renew passport'],
  ['Mark the cake task as done', '🎂 Bake a cake'],
  ['Mark that task as done', 'Read Dune'],
  ['On the train home from the bank yesterday evening I reached the last page of that long novel', 'Read Dune'],
])('%j lets %j stand', (text, choice) => {
  expect(doubt(text, choice)).toBeUndefined();
});

test('an item that the request never mentions stands only if the model is nearly certain', () => {
  expect(doubt('I walked the dog', 'Read Dune', 0.9)).toEqual([]);
  expect(doubt('Finished the novel', 'Read Dune', 0.96)).toBeUndefined();
});

test('a model that is certain, or sure of nothing, is not asked again', () => {
  for (const chance of [0.999, 0.001]) expect(doubt('The cake is done', 'Read Dune', chance)).toBeUndefined();
  expect(doubt('The cake is done', 'Read Dune', 0.96, { isRetry: true })).toBeUndefined();
});

test('single words are chosen by meaning alone', () => {
  expect(doubt('Not celsius', 'fahrenheit', 0.6, { listed: ['celsius', 'fahrenheit'] })).toBeUndefined();
});

test.each([
  { maxRetries: 2, heeds: true, tries: 2, ran: '🎂 Bake a cake' },
  { maxRetries: 2, heeds: false, tries: 3, ran: 'Read Dune' },
  { maxRetries: 0, heeds: true, tries: 1, ran: 'Read Dune' },
])('a doubted choice is put to the model, which has the last word: %j', async ({ maxRetries, heeds, tries, ran }) => {
  const template = templateOf('hermes');
  const [dune, cake] = ['Read Dune', '🎂 Bake a cake'].map((title) => callWith(template, () => JSON.stringify(title)));
  const { model, prompts } = wilfulModel(template, (_, turn) =>
    heeds && turn > 0 ? { [cake]: 1 } : { [dune]: 0.9, [cake]: 0.1 },
  );
  const chat = model.chat({ tools: { f: { input: object({ v: { enum: TITLES } }) } } });
  const { calls } = await chat.send('The cake is finished', { maxRetries }).result;
  expect(calls.map(({ input }) => input.v)).toEqual([ran]);
  expect(prompts).toHaveLength(tries);
  expect(prompts.at(-1).includes('The closest match is "Bake a cake"')).toBe(maxRetries > 0);
});
