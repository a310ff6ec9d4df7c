import { expect, test } from 'vitest';
import { quote } from './quote.js';
import { outcomeOf } from './testing/chats.js';

test.each([
  ['Add "Draft the sales report" please', 'the sales report', 'Draft the sales report'],
  ['Add “wash the car”', '', 'wash the car'],
  ['The review says "the best pizza in all of Rome"', 'Rome', 'Rome'],
  ['Add "this" or "that"', '', { asks: [] }],
])('quotation marks bound a quote: %s', async (text, words, expected) => {
  expect(await outcomeOf(quote(), text, words)).toEqual(expected);
});
