import { expect, test } from 'vitest';
import { wholeTitle } from './whole-title.js';

test.each([
  ['Add reply to the auditor, it is urgent', 'reply', 'reply to the auditor'],
  ['Add water the plants and buy tea', 'Water', 'Water the plants'],
  ['Put mow the lawn on my list', 'mow', 'mow the lawn'],
  ['Add milk to my shopping list', 'milk', 'milk'],
  ['Add yoga as a low priority task', 'yoga', 'yoga'],
  ['Add pay rent to the landlord', 'pay rent', 'pay rent'],
  ['Add something', 'Relax', 'Relax'],
])('after "%s", "%s" is "%s"', (request, title, whole) => {
  expect(wholeTitle(title, request)).toBe(whole);
});
