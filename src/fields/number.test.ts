import { expect, test } from 'vitest';
import { number, time } from '../fields.js';
import { calling, chatWith, outcomeOf } from './testing/chats.js';

test.each([
  ['A table for 4', '4', {}, 4],
  ['A table for twenty-one', 'twenty-one', {}, 21],
  ['It costs £12.50', '12.50', {}, 12.5],
  ['It costs 1,500', '1,500', {}, 1500],
  ['Es kostet 1.500', '1.500', { locale: 'de' }, 1500],
  ['Es kostet 12,50', '', { locale: 'de' }, 12.5],
  ['Para cuatro', 'cuatro', { locale: 'es' }, 4],
  ['Set it to -3', '', {}, -3],
  ['It weighs 5kg', '', {}, 5],
  ['Room 40, for 6', '', { max: 12 }, 6],
  ['For 2.5', '2.5', { integer: true }, { asks: [] }],
  ['A table for some', '4', {}, { asks: [] }],
  ['At 19:30 on 2027-03-12, in B52', '', {}, { asks: [] }],
  ['Change that one', '', {}, { asks: [] }],
  ['A table for one', 'one', {}, 1],
  ['For 4 or 5', '', {}, { asks: ['4', '5'] }],
])(
  '"%s", where the model writes "%s"',
  async (text, words, options, expected) => expect(await outcomeOf(number(options), text, words)).toEqual(expected),
  30_000,
);

test('a number in words that is part of a time is no count', async () => {
  const members = { time: time({ between: ['12:00', '22:00'] }), people: number() };
  const { chat, ran } = chatWith(members, [calling('act', { time: 'quarter past seven', people: '' })]);
  await chat.send('A table for 3 at quarter past seven').result;
  expect(ran).toEqual([{ time: '19:15', people: 3 }]);
}, 30_000);

test('a bound that is no number is refused', () => {
  expect(() => number({ min: '1' })).toThrow(expect.objectContaining({ code: 'invalid-option' }));
});
