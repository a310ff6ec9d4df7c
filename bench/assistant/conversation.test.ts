import { expect, test } from 'vitest';
import { conversationsOf, isRight, wronglyChanged } from './conversation.js';

const open = (title, priority = 'normal') => ({ title, priority, done: false });
const done = (title, priority = 'normal') => ({ title, priority, done: true });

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
  const [tuning, heldOut] = ['tuning', 'held-out'].map(conversationsOf);
  for (const { list, changed = {} } of [...tuning, ...heldOut]) {
    expect(list.map(({ title }) => title)).toEqual(expect.arrayContaining(Object.keys(changed)));
  }
  const tuned = tuning.flatMap(({ messages }) => messages);
  expect(heldOut.flatMap(({ messages }) => messages).filter((message) => tuned.includes(message))).toEqual([]);
});

test('a change is wrong if it leaves a task neither as it was nor as it should be', () => {
  const conversation = { list: ['A', 'B', 'C'].map((title) => open(title)), changed: { A: { due: '2027-03-12' } } };
  const actual = [open('A'), done('B'), open('D')].map((task) => ({ id: task.title, ...task }));
  expect(wronglyChanged(conversation, actual)).toEqual(['B', 'D', 'C']);
});
