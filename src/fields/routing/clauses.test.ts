import { expect, test } from 'vitest';
import { clausesOf } from './clauses.js';

test.each([
  ['pon lo del banco en prioridad alta y borra el resto', ['pon lo del banco en prioridad alta', 'borra el resto']],
  ['de afwas is gedaan en het raam ook', ['de afwas is gedaan', 'het raam ook']],
  ['umyj okna i kup mleko', ['umyj okna', 'kup mleko']],
])('only the "and" of its own language cuts "%s"', async (text, expected) => {
  const clauses = await clausesOf(text, [{ locale: ['en', 'es', 'nl', 'pl'] }], []);
  expect(clauses.map(({ start, end }) => text.slice(start, end).trim())).toEqual(expected);
});
