import { expect, test } from 'vitest';
import { askedPriority, changedPriority } from './asked-priority.js';

test.each([
  ['Remind me to hoover the stairs', 'Hoover the stairs', 'normal'],
  ['Add an urgent task to pay the rent and a task to pay the milkman', 'Pay the milkman', 'normal'],
  ['Add an urgent task to pay the rent and a task to pay the milkman', 'Pay rent', 'high'],
  ['Add water the plants, and pay the rent (high priority)', 'Water the plants', 'normal'],
  ['Two urgent tasks: pay the rent and call the bank', 'Call the bank', 'high'],
  ['Urgent: buy salt and black pepper', 'Buy salt and black pepper', 'high'],
  ['That one is important', 'Call the bank', 'high'],
])('after "%s", a high "%s" is %s', (request, title, priority) => {
  expect(askedPriority('high', title, request)).toBe(priority);
});

test.each([
  ['The boxes are only low priority', 'low'],
  ["The boxes aren't low priority any more", 'high'],
  ['Make the boxes urgent and the tape low priority', 'high'],
  ['Make the rent a top priority and the milk low priority', 'high'],
  ['Bump up the low fuel task', 'high'],
])('after "%s", a change to high becomes %s', (request, expected) => {
  expect(changedPriority('high', request)).toBe(expected);
});
