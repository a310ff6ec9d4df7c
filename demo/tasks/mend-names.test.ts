import { expect, test } from 'vitest';
import { mendNames } from './mend-names.js';

const LIST = ['Send the notes to Ana', 'Send the notes to Ivo', 'Fix the tap'].map((title) => ({ title, done: false }));

test.each([
  ["Make Ivo's notes urgent", { title: 'notes' }, { title: 'Send the notes to Ivo' }],
  ['Set the tap to low', { title: 'task', priority: 'low' }, { title: 'Fix the tap', priority: 'low' }],
  ['Rename the tap to "Buy tea"', { title: 'Buy tea', new_title: 'tap' }, { title: 'tap', new_title: 'Buy tea' }],
])('after "%s"', (request, written, meant) => {
  expect(mendNames(written, request, LIST)).toEqual(meant);
});

test.each([
  ['Tick the notes', { title: 'notes' }],
  ['Tick the gym, not the tap', { title: 'gym' }],
  ['Rename the trip to Rome to Fix tap', { title: 'Rome', new_title: 'Fix tap' }],
  ['Rename the gym to Fix the tap', { title: 'gym', new_title: 'Fix the tap' }],
])('after "%s", nothing is guessed', (request, written) => {
  expect(mendNames(written, request, LIST)).toEqual(written);
});
