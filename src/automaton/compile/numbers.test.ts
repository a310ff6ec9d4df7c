import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createMatcher } from '../../mask/matcher/matcher.js';
import { byteVocabulary } from '../../mask/testing/vocabularies.js';
import { acceptsText, allowedTokens, randomWalk, seededRandom } from '../../mask/testing/walk.js';
import { matches } from '../../schema/language/language.js';
import { isMultiple, nextDouble, readNumber } from '../../schema/numbers.js';
import { compileSchema } from '../compile-schema.js';
import { numberSpellings } from '../gbnf/numbers.js';
import { runs } from '../testing/arbitraries.js';
import { spellNumber } from '../testing/spell.js';

const TIMEOUT = 3_000_000;
const bound = fc.oneof(
  fc.integer({ min: -1200, max: 1200 }),
  fc.integer({ min: -9999, max: 9999 }).map((value) => value / 100),
  fc.double({ noNaN: true }),
  fc.constantFrom(0, Infinity, -Infinity, 2 ** 53 - 2, 1e15, 1e-7),
);
const bounds = fc.tuple(bound, bound).map((pair) => pair.sort((a, b) => a - b));
const steps = fc.subarray([1, 3, 5, 20, 0.25, 0.01, 1000, 1e-8], { maxLength: 2 });
const fits = (value, min, max, multiples) =>
  value >= min && value <= max && multiples.every((step) => isMultiple(value, step));
const nearby = (values) =>
  values.flatMap((each) => [each, nextDouble(each, 1), nextDouble(each, -1), Math.round(each)]).filter(Number.isFinite);

function compileIfSatisfiable(schema) {
  try {
    const compiled = compileSchema(schema);
    fc.pre(compiled.report.length === 0);
    return compiled;
  } catch (error) {
    if (error.code !== 'unsatisfiable-schema') throw error;
  }
}

function compileRange(min, max, multiples) {
  const [minimum, maximum] = [min, max].map((value) => Math.sign(value) * Math.min(Math.abs(value), Number.MAX_VALUE));
  const allOf = multiples.map((multipleOf) => ({ multipleOf }));
  return { automaton: compileIfSatisfiable({ type: 'number', minimum, maximum, allOf })?.automaton, minimum, maximum };
}

test('the mask meets no dead end in a number, and what it finishes fits', { timeout: TIMEOUT }, () => {
  const words = ['00', '1e', 'e-', '.5', '0.0', '999'];
  const sound = fc.property(bounds, steps, fc.nat(), ([min, max], multiples, seed) => {
    const { automaton, minimum, maximum } = compileRange(min, max, multiples);
    fc.pre(automaton !== undefined);
    for (let walk = 0; walk < 10; walk++) {
      const { text } = randomWalk(automaton, seed + walk, { words, compare: walk === 0 });
      expect(fits(JSON.parse(text), minimum, maximum, multiples), text).toBe(true);
    }
  });
  fc.assert(sound, runs(60));
});

test(
  'a walk that puts off the end for 400 bytes finds no empty mask, and may end only where it is valid',
  () => {
    const { vocabulary, tokens, end, idOf } = byteVocabulary({ words: ['000', '999', '.0', 'e-'] });
    const schemas = fc.record(
      {
        type: fc.constantFrom('integer', 'number'),
        multipleOf: fc.constantFrom(1, 2, 7, 15, 60, 0.5, 0.25, 0.03, 1000),
        minimum: bound.filter(Number.isFinite),
        exclusiveMaximum: bound.filter(Number.isFinite),
      },
      { requiredKeys: ['type'] },
    );
    const sound = fc.property(schemas, fc.nat(), (schema, seed) => {
      const compiled = compileIfSatisfiable(schema);
      fc.pre(compiled !== undefined);
      const random = seededRandom(seed);
      const pick = (ids) => ids[Math.floor(random() * ids.length)];
      // Each walk has its own taste for zeros and for other digits, or none would get far.
      for (const [zeros, digits] of [
        [0, 0.5],
        [0, 0.97],
        [0.7, 0.97],
        [0.99, 1],
      ]) {
        const matcher = createMatcher(compiled.automaton, vocabulary);
        for (let text = ''; text.length < 400; ) {
          const allowed = allowedTokens(matcher, vocabulary);
          expect(allowed.length, text).toBeGreaterThan(0);
          if (allowed.includes(end)) expect(compiled.validate(JSON.parse(text)), text).toEqual([]);
          const others = allowed.filter((id) => id !== end);
          const isZero = text !== '' && random() < zeros;
          const liked = others.filter((id) => id >= idOf('0') && id <= idOf(isZero ? '0' : '9'));
          const id = (random() < digits ? pick(liked) : undefined) ?? pick(others);
          if (id === undefined) break;
          matcher.accept(id);
          text += String.fromCharCode(...tokens[id]);
        }
      }
    });
    fc.assert(sound, runs(60));
  },
  TIMEOUT,
);

test.each([
  [`2${'0'.repeat(39)}`, false],
  ['20.060456045604560456045e54', false],
  ['9007199254740990', true],
  ['9007199254741005', false],
  ['1.5e300', true],
])('the mask and the validator agree on whether %s is a multiple of 15', (text, isValid) => {
  const { automaton, validate } = compileSchema({ type: 'integer', multipleOf: 15 });
  expect([acceptsText(automaton, text), validate(Number(text)).length === 0]).toEqual([isValid, isValid]);
});

test('every spelling of a number is admitted exactly when the number fits', { timeout: TIMEOUT }, () => {
  const others = fc.array(bound, { minLength: 10 });
  const exact = fc.property(bounds, steps, others, fc.nat(), ([min, max], multiples, values, seed) => {
    const { automaton, minimum, maximum } = compileRange(min, max, multiples);
    const random = seededRandom(seed);
    for (const value of nearby([min, max, ...values])) {
      const text = spellNumber(value, random);
      expect(Number(text)).toBe(value + 0);
      expect(automaton !== undefined && acceptsText(automaton, text), text).toBe(
        fits(value, minimum, maximum, multiples),
      );
    }
  });
  fc.assert(exact, runs(100));
});

test("GBNF takes JSON.stringify's spelling exactly when the number fits", { timeout: TIMEOUT }, () => {
  const complete = fc.property(bounds, steps, fc.array(bound, { minLength: 20 }), ([min, max], multiples, others) => {
    const language = numberSpellings(min, max, multiples);
    fc.pre(language !== undefined);
    for (const value of nearby([min, max, ...others])) {
      const size = Math.abs(value);
      const isWithinLimits =
        multiples.length > 0
          ? size < 1e7 && (size === 0 || size >= 1e-6) && String(size).length <= 15
          : (size < 2 ** 53 || size >= 1e21) && (size === 0 || size > 1e-322);
      if (isWithinLimits)
        expect(matches(language, JSON.stringify(value)), String(value)).toBe(fits(value, min, max, multiples));
    }
  });
  fc.assert(complete, runs(30));
});

test('whatever GBNF spells is a number that fits, and that JavaScript holds', { timeout: TIMEOUT }, () => {
  const sound = fc.property(bounds, steps, fc.nat(), ([min, max], multiples, seed) => {
    const language = numberSpellings(min, max, multiples);
    fc.pre(language?.length > 0);
    const random = seededRandom(seed);
    for (let walk = 0; walk < 60; walk++) {
      let text = '';
      for (let state = language[0]; state.edges.length > 0 && !(state.accepts && random() < 0.12); ) {
        const [first, last, target] = state.edges[Math.floor(random() * state.edges.length)];
        text += String.fromCharCode(first + Math.floor(random() * (last - first + 1)));
        state = language[target];
      }
      expect(fits(JSON.parse(text), min, max, multiples) && readNumber(text) === JSON.parse(text), text).toBe(true);
    }
  });
  fc.assert(sound, runs(30));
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
