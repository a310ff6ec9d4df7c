import { describe, expect, test, vi } from 'vitest';
import { onWednesday, outcomeOf } from '../testing/chats.js';
import { day } from './day.js';
import { time } from './time.js';

onWednesday();
vi.setConfig({ testTimeout: 30_000 });

describe('day', () => {
  test.each([
    ['tomorrow', '2027-03-11'],
    ['tmrw', '2027-03-11'],
    ['the day after tomorrow', '2027-03-12'],
    ['Wednesday', '2027-03-10'],
    ['on Monday', '2027-03-15'],
    ['last Monday', '2027-03-08'],
    ['next Friday', '2027-03-19'],
    ['Tuesday next week', '2027-03-16'],
    ['on the 12th', '2027-03-12'],
    ['till the 3rd', '2027-04-03'],
    ['on the 12th of next month', '2027-04-12'],
    ['next month on the 12th', '2027-04-12'],
    ['the 31st', '2027-03-31'],
    ['March 5', '2028-03-05'],
    ['in two weeks', '2027-03-24'],
    ['2 weeks from today', '2027-03-24'],
    ['tonight', '2027-03-10'],
    ['4/5', '2027-04-05'],
    ['a week from Friday', { asks: ['2027-03-19', '2027-03-12'] }],
    ['a day later', { asks: [] }],
    ['two weeks earlier', { asks: [] }],
    ['Friday or later', '2027-03-12'],
    ['for 2 days', { asks: [] }],
    ['next week', { asks: [] }],
    ['February 30', { asks: [] }],
    ['now', { asks: [] }],
  ])('%s', async (text, expected) => expect(await outcomeOf(day({ locale: 'en-US' }), text)).toEqual(expected));

  test.each([
    ['en-GB', '4/5', '2027-05-04'],
    ['de', 'übermorgen früh', '2027-03-12'],
    ['de', 'am 12.', '2027-03-12'],
    ['es', 'pasado mañana', '2027-03-12'],
    ['ru', 'в пятницу', '2027-03-12'],
    ['ja', '明日', '2027-03-11'],
    ['fr', 'ce week-end', { asks: [] }],
    ['en', 'in Q1', { asks: [] }],
    [['en', 'fr'], 'this weekend', '2027-03-13'],
    [['de', 'en'], 'so what do I do', { asks: [] }],
  ])('in %s, %s', async (locale, text, expected) => expect(await outcomeOf(day({ locale }), text)).toEqual(expected));

  test.each(['en-GB', 'en-US', 'es', 'fr', 'zh'])('in %s, no stretch of time fails the run', async (locale) => {
    const periods = [
      'weekend',
      'week-end',
      'fin de semana',
      '周末',
      'summer',
      'Q1',
      'Christmas',
      'noël',
      '2027',
      'decade',
    ];
    for (const text of periods.map((each) => `this ${each}`)) {
      expect(await outcomeOf(day({ locale }), text), text).not.toBeInstanceOf(Error);
    }
  });

  test('looks back with `past`', async () => {
    expect(await outcomeOf(day({ past: true }), 'on Friday')).toBe('2027-03-05');
    expect(await outcomeOf(day({ past: true }), 'on March 12')).toBe('2026-03-12');
  });

  test("takes the model's own date only if the user's words come to it", async () => {
    expect(await outcomeOf(day(), 'Friday or Monday', '2027-03-15')).toBe('2027-03-15');
    expect(await outcomeOf(day({ optional: true }), 'any day', '2027-03-15')).toBeUndefined();
  });

  test('names the languages that it reads', () => {
    expect(() => day({ locale: 'tlh' })).toThrow(/cannot be read in "tlh". The languages are: ar, de, en/);
    expect(() => day({ locale: 'en_GB' })).toThrow(/language tag/);
  });
});

describe('time', () => {
  const between = ['09:00', '18:00'];
  test.each([
    ['six pm', undefined, '18:00'],
    ['half past 7 in the evening', undefined, '19:30'],
    ['5:30 in the evening', undefined, '17:30'],
    ['8 o’clock at night', undefined, '20:00'],
    ['noon', undefined, '12:00'],
    ['at 12', undefined, '12:00'],
    ['at 07:15', ['17:00', '23:00'], '07:15'],
    ['at 11:30', undefined, '11:30'],
    ['at 3', undefined, { asks: ['03:00', '15:00'] }],
    ['at 3', between, '15:00'],
    ['at 3am', between, '03:00'],
    ['at 4ish', between, '16:00'],
    ['quarter to 5', between, '16:45'],
    ['at 1', ['22:00', '04:00'], '01:00'],
    ['at 7', between, { asks: ['07:00', '19:00'] }],
    ['move it to 4', between, '16:00'],
    ['make it 2.30', between, '14:30'],
    ['for 4 people', between, { asks: [] }],
    ['tomorrow morning', between, { asks: [] }],
  ])('%s between %s', async (text, between, expected) =>
    expect(await outcomeOf(time({ between }), text)).toEqual(expected),
  );

  test('takes the end of a span that the model points at', async () => {
    expect(await outcomeOf(time({ between }), 'move Tom from 3 to 5pm', '5pm')).toBe('17:00');
    expect(await outcomeOf(time({ between }), 'book Tom from 3 to 5pm', '3')).toBe('15:00');
  });

  test('refuses hours that are none', () => expect(() => time({ between: ['9', '17'] })).toThrow(/`between` must be/));
});

test.each([
  ['Book it for tomorow', 'tomorow', '2027-03-11'],
  ['Book it for satruday please', 'satruday', '2027-03-13'],
  ['Book it next teusday', 'next teusday', '2027-03-16'],
  ['Order a sundry item', '', undefined],
])('a day with a typo counts if the model points at it: %s', async (text, words, expected) => {
  expect(await outcomeOf(day({ optional: true }), text, words)).toBe(expected);
});
