import { describe, expect, it } from 'vitest';
import { BOOLEAN, checkOptions, either, nearestName, SIGNAL, wholeNumber } from './options.js';

const RULES = {
  maxTokens: wholeNumber(1),
  maxTurns: wholeNumber(1),
  signal: SIGNAL,
  thinking: either(BOOLEAN, ['{ budget }', (value) => value.budget >= 0, { budget: wholeNumber(0) }]),
};

describe('checkOptions', () => {
  it('gives the options that are set', () => {
    const given = { maxTokens: 5, maxTurns: null, signal: undefined, other: undefined };
    expect(checkOptions(given, RULES)).toStrictEqual({ maxTokens: 5 });
  });

  it.each([
    [{ max_tokens: 1 }, 'no option `max_tokens`. Did you mean `maxTokens`?'],
    [{ maxTurn: 1 }, 'Did you mean `maxTurns`?'],
    [{ singal: 1 }, 'Did you mean `signal`?'],
    [{ maxOutputTokens: 1 }, 'Did you mean `maxTokens`?'],
    [{ enable_thinking: false }, 'Did you mean `thinking`?'],
    [{ thinking: { budgte: 1 } }, 'no option `thinking.budgte`. Did you mean `budget`?'],
    [{ thinking: { budget: -1 } }, '`thinking.budget` must be a whole number from 0, not -1.'],
    [{ colour: 1 }, 'The options are: maxTokens, maxTurns, signal, thinking.'],
    [{ constructor: 1 }, 'no option `constructor`'],
    [AbortSignal.abort(), 'Did you mean `signal`?'],
    ['fast', 'must be an object, not "fast"'],
  ])('refuses %o', (options, message) => {
    expect(() => checkOptions(options, RULES)).toThrow(
      expect.objectContaining({ code: 'invalid-option', message: expect.stringContaining(message) }),
    );
  });
});

it.each([
  ['maxlength', 'maxLength'],
  ['requird', 'required'],
  ['min_length', 'minLength'],
  ['x-order', undefined],
  ['id', undefined],
])('finds the name nearest to %s', (given, nearest) => {
  expect(nearestName(given, ['minLength', 'maxLength', 'required', 'if'])).toBe(nearest);
});
