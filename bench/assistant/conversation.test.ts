import { expect, test } from 'vitest';
import { done, isRight, open } from './conversation.js';
import { HELD_OUT } from './held-out.js';
import { TUNING } from './tuning.js';

const conversation = {
  list: [open('Pay rent'), open('Buy milk'), open('Read Dune')],
  changed: { 'Pay rent': { done: true }, 'Buy milk': 'deleted' },
  added: [open('Water the plants|Plant watering', 'high')],
};

test('only the list that was asked for is right', () => {
  const right = [done('Pay rent'), open('Read Dune'), open('water plants.', 'high')];
  expect(isRight(conversation, right)).toBe(true);
  expect(isRight(conversation, right.with(2, open('Plant watering', 'high')))).toBe(true);
  for (const wrong of [
    right.with(0, open('Pay rent')),
    right.with(1, done('Read Dune')),
    right.with(2, open('Water the plants')),
    right.with(2, open('Water the plants with high priority', 'high')),
    right.slice(1),
    [...right, open('Buy milk')],
  ]) {
    expect(isRight(conversation, wrong)).toBe(false);
  }
});

test('each label changes a task of its list, and no held-out message was tuned on', () => {
  for (const { list, changed = {} } of [...TUNING, ...HELD_OUT]) {
    expect(list.map(({ title }) => title)).toEqual(expect.arrayContaining(Object.keys(changed)));
  }
  const tuned = TUNING.flatMap(({ messages }) => messages);
  expect(HELD_OUT.flatMap(({ messages }) => messages).filter((message) => tuned.includes(message))).toEqual([]);
});
