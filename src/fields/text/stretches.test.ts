import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matches } from '../../schema/language/language.js';
import { stretchesOf } from './stretches.js';

test('the language has every run of whole words, and nothing else', () => {
  const words = fc.array(fc.constantFrom('a', 'ab', 'ba', 'añb', '🎂', '王', '𝒜b'), { minLength: 1, maxLength: 8 });
  fc.assert(
    fc.property(words, words, fc.nat(7), fc.nat(7), (said, other, from, length) => {
      const language = stretchesOf(said.join(' '));
      const run = said.slice(from % said.length).slice(0, length + 1);
      expect(matches(language, run.join(' ').toUpperCase())).toBe(true);
      const few = other.slice(0, 2).join(' ');
      expect(matches(language, few)).toBe(` ${said.join(' ')} `.includes(` ${few} `));
      expect(matches(language, `${run.join(' ')} `)).toBe(false);
    }),
    { seed: 23 },
  );
});

test('it grows no faster than the message', () => {
  const text = Array.from({ length: 500 }, (_, at) => (at * at) % 97).join(' ');
  expect(stretchesOf(text).length).toBeLessThan(2 * text.length);
  expect(matches(stretchesOf(text), 'x')).toBe(false);
});
