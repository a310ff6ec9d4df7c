import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../automaton/testing/arbitraries.js';
import { seededRandom } from '../../mask/testing/walk.js';
import { isMultiple, nextDouble, readNumber } from '../numbers.js';
import { matches } from './language.js';
import { numberSpellings } from './number-spellings.js';

const TIMEOUT = 3_000_000;
const bound = fc.oneof(
  fc.integer({ min: -1200, max: 1200 }),
  fc.integer({ min: -9999, max: 9999 }).map((value) => value / 100),
  fc.double({ noNaN: true }),
  fc.constantFrom(0, Infinity, -Infinity, 2 ** 53 - 1, 1e15, 1e-7),
);
const bounds = fc.tuple(bound, bound).map((pair) => pair.sort((a, b) => a - b));
const steps = fc.subarray([1, 3, 5, 20, 0.25, 0.01, 1000], { maxLength: 2 });

function spell(language, random) {
  for (let text = '', state = language[0]; ; ) {
    if (state.edges.length === 0 || (state.accepts && random() < 0.12)) return text;
    const [first, last, target] = state.edges[Math.floor(random() * state.edges.length)];
    text += String.fromCharCode(first + Math.floor(random() * (last - first + 1)));
    state = language[target];
  }
}

test('every spelling is a number that fits, and that JavaScript holds', { timeout: TIMEOUT }, () => {
  const sound = fc.property(bounds, steps, fc.nat(), ([min, max], multiples, seed) => {
    const language = numberSpellings(min, max, multiples);
    fc.pre(language?.length > 0);
    const random = seededRandom(seed);
    for (let walk = 0; walk < 60; walk++) {
      const text = spell(language, random);
      const value = JSON.parse(text);
      expect(
        value >= min &&
          value <= max &&
          multiples.every((step) => isMultiple(value, step)) &&
          readNumber(text) === value,
        text,
      ).toBe(true);
    }
  });
  fc.assert(sound, runs(60));
});

test("JSON.stringify's spelling is taken exactly when the number fits", { timeout: TIMEOUT }, () => {
  const complete = fc.property(bounds, steps, fc.array(bound, { minLength: 20 }), ([min, max], multiples, others) => {
    const language = numberSpellings(min, max, multiples);
    fc.pre(language !== undefined);
    for (const value of [min, max, ...others].flatMap((each) => [
      each,
      nextDouble(each, 1),
      nextDouble(each, -1),
      Math.round(each),
    ])) {
      const size = Math.abs(value);
      const isWithinLimits =
        multiples.length > 0
          ? size < 1e12
          : (size < 2 ** 53 || size >= 1e21) && size < Infinity && (size === 0 || size > 1e-322);
      if (!isWithinLimits) continue;
      const fits = value >= min && value <= max && multiples.every((step) => isMultiple(value, step));
      expect(matches(language, JSON.stringify(value)), String(value)).toBe(fits);
    }
  });
  fc.assert(complete, runs(60));
});

test.each([
  ['9007199254740991', 9007199254740991],
  ['9007199254740993', undefined],
  ['9007199254740993.0', undefined],
  ['9.007199254740993e15', undefined],
  ['100000000000000000000', 1e20],
  ['6.022e23', 6.022e23],
  ['1e999', undefined],
  ['1e-999', undefined],
  ['0.0e5', 0],
  ['3.14159265358979323846', Math.PI],
])('readNumber(%s) is %s', (text, value) => {
  expect(readNumber(text)).toBe(value);
});
