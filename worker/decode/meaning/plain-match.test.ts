import { expect, test } from 'vitest';
import { plainMatch } from './plain-match.js';

test.each([
  ['Bake a cake', '🎂 Bake a cake'],
  ['bake cake', 'Bake a cake 🎂'],
  ['Renew my passport', 'Renew passport'],
  ['Call the bank', '[Work] Call the bank'],
  ['Call the bank', 'Errands: Call the bank'],
  ['Fix login', '#142 Fix login'],
  ['Water plants', '3. Water plants'],
  ['Water plants', '1️⃣ - Water plants'],
  ['Pay rent', 'Pay rent (urgent)'],
  ['Pay rent', '🏠 HOME – Pay rent'],
  ['in progress', 'IN_PROGRESS'],
  ['in-progress', 'inProgress'],
  ['Zurich', 'Zürich'],
  ['牛乳を買う', '🥛 牛乳を買う'],
  ['5', 5],
  [5, '5'],
  ['True', true],
  ['no', false],
])('%j names %j', (meant, value) => {
  expect(plainMatch(meant, ['Read Dune', value, 7, '🙂'])).toBe(value);
});

test.each([
  ['Virginia', 'West Virginia'],
  ['active', 'not active'],
  ['active', 'non-active'],
  ['iPhone 15', 'iPhone 15 Pro'],
  ['Read Dune 2', 'Read Dune'],
  ['Work: report', 'Home: report'],
  ['C', 'C++'],
  ['B+', 'B-'],
  ['Vitamin', 'Vitamin A'],
  ['1.5', '15'],
  ['1 2', '12'],
  [-5, 5],
  ['🙁', '🙂'],
  ['', '🙂'],
  ['かき', 'かぎ'],
])('%j does not name %j', (meant, value) => {
  expect(plainMatch(meant, [value])).toBeUndefined();
});

test('twins are named by neither, unless one is closer', () => {
  expect(plainMatch('Call the bank', ['[Work] Call the bank', '[Home] Call the bank'])).toBeUndefined();
  expect(plainMatch('call the bank', ['[Work] Call the bank', '📞 Call the bank'])).toBe('📞 Call the bank');
});
