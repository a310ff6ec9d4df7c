import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findRepeated, findTask } from './find-task.js';

const listOf = (titles) => titles.map((title) => ({ title, priority: 'normal', done: false }));
const LIST = listOf([
  '🎂 Bake a cake',
  'Pay rent',
  'Feed the dog',
  'Buy milk',
  'Buy oat milk',
  'Renew passport',
  'Visit the café',
  'Send invoice 100234',
]);

test.each([
  ['the cake task', ['🎂 Bake a cake'], true],
  ['baking cakes', ['🎂 Bake a cake'], true],
  ['pasport', ['Renew passport'], false],
  ['CAFE', ['Visit the café'], true],
  ['pay the rent today', ['Pay rent'], false],
  ['buy the milk', ['Buy milk'], true],
  ['oat milk', ['Buy oat milk'], true],
  ['milk', ['Buy milk', 'Buy oat milk'], true],
  ['walk the dog', ['Feed the dog'], false],
  ['send invoice 100235', ['Send invoice 100234'], false],
])('"%s" finds %j', (name, titles, sure) => {
  expect(findTask(name, LIST)).toEqual({ tasks: listOf(titles), sure });
});

test.each([
  ['Turn on the heating', 'Turn off the heating'],
  ['Check in at hotel', 'Check out of hotel'],
  ['Buy vitamin A', 'Buy vitamin D'],
  ['Call Martina', 'Call Martin'],
  ["Call mum's doctor", 'Call mum'],
  ['Buy oat milk', 'Buy milk'],
])('"%s" is not surely "%s"', (name, title) => {
  expect(findTask(name, listOf([title]))).toEqual({ tasks: listOf([title]), sure: false });
});

test.each(['pay the gas bill', 'the gym', 'the task', ''])('"%s" finds nothing', (name) => {
  expect(findTask(name, LIST).tasks).toEqual([]);
});

test.each([
  ['Baked the cake', '🎂 Bake a cake'],
  ['rent', 'Pay rent'],
  ['oat milk', 'Buy oat milk'],
  ['Walk the dog', undefined],
  ['Buy oats', undefined],
  ['Send invoice 100235', undefined],
  ['the', undefined],
])('a new task "%s" repeats %j', (title, repeated) => {
  expect(findRepeated(title, LIST)?.title).toBe(repeated);
});

test('a whole title always finds its own task, whatever else is on the list', () => {
  const title = fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => text === text.trim());
  fc.assert(
    fc.property(fc.uniqueArray(title, { selector: (text) => text.toLowerCase() }), (titles) => {
      const list = listOf(titles);
      for (const task of list) expect(findTask(task.title, list)).toEqual({ tasks: [task], sure: true });
    }),
    { seed: 1 },
  );
});
