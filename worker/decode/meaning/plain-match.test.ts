import { expect, test } from 'vitest';
import { nearValues, plainMatch } from './plain-match.js';

test.each([
  ['Bake a cake', '🎂 Bake a cake'],
  ['bake A cake', 'Bake a cake 🎂'],
  ['[work] call the bank', '[Work] Call the bank'],
  ['in progress', 'IN_PROGRESS'],
  ['in-progress', 'inProgress'],
  ['tier 1', 'TIER_1'],
  ['eur', 'EUR'],
  ["Ana's list", 'Ana’s list'],
  ['Zu\u0308rich', 'Zürich'],
  ['москва', 'Москва'],
  ['牛乳を買う', '🥛 牛乳を買う'],
  [' = ', '='],
  ['5', 5],
  ['True', true],
])('%j is %j', (meant, value) => {
  expect(plainMatch(meant, ['Read Dune', value, 7, '🙂'])).toBe(value);
});

const OTHERS = {
  signs: '!= =, <> >, -date date, date -date, date- date, !done done, ~5 5, -5 5, C C++, B+ B-, .env env, 5% 5, a/b ab',
  symbols: 'mW MW, Mb MB, m M, mm Mm, us US, mWh MWh, MBps Mbps, mbar Mbar, 5mW 5MW, Mbit/s mbit/s',
  codes: 'aB3x ab3x, aBcDe abcde, src/App.ts src/app.ts, 007 7, 1.10 1.1, 1.5 15, 1_2 12, 10² 102, m² m2, Ⅳ IV',
  words: 're-sign resign, ano año, мои мой, かき かぎ, ma má, active non-active, no false, 1 true',
  emoji: '🙁 🙂, ➖5 5',
};
test.each(Object.values(OTHERS).flatMap((pairs) => pairs.split(', ').map((pair) => pair.split(' '))))(
  '%j is not %j',
  (meant, value) => {
    expect(plainMatch(meant, [value])).toBeUndefined();
  },
);

test.each([
  ['Virginia', 'West Virginia'],
  ['active', 'not active'],
  ['Read Dune 2', 'Read Dune'],
  ['Paris', 'Paris (Texas)'],
  ['delete', 'Never: delete'],
  ['Who', 'The Who'],
  ['Vitamin', 'Vitamin A'],
  ['the 5 mb plan', 'The 5 MB plan'],
  ['🔴 Priority', '🟢 Priority'],
  ['❌ Done', 'Done'],
  ['1 2', '12'],
  ['', '🙂'],
])('%j is not %j', (meant, value) => {
  expect(plainMatch(meant, [value])).toBeUndefined();
});

test('case counts throughout a list of symbols', () => {
  expect(plainMatch('Cal', ['cal', 'kJ'])).toBeUndefined();
});

test('twins are named by neither, unless one is closer', () => {
  expect(plainMatch('Call the bank', ['🏢 Call the bank', '🏠 Call the bank'])).toBeUndefined();
  expect(plainMatch('call the bank', ['Call the bank', '📞 Call the bank'])).toBe('Call the bank');
});

test.each([
  ['Call the bank', '[Work] Call the bank', true],
  ['[API] Login timeout', '[UI] Login timeout', true],
  ['Pay rent', 'Pay rent (urgent)', true],
  ['Zurich', 'Zürich', true],
  ['github', 'GitHub', true],
  ['mW', 'MW', false],
  ['!=', '=', false],
  ['-date', 'date', false],
  ['date', '-date', false],
  ['not active', 'active', false],
])('for %j, whether %j is put to the model: %s', (meant, value, isOffered) => {
  expect(nearValues(meant, ['Read Dune', value])).toEqual(isOffered ? [value] : []);
});
