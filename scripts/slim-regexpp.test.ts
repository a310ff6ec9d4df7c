import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as stock from '@eslint-community/regexpp';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ROOT } from './paths.js';
import { slim } from './slim-regexpp.js';

const source = readFileSync(join(ROOT, 'node_modules/@eslint-community/regexpp/index.mjs'), 'utf8');
const slimmed = await import(`data:text/javascript;base64,${Buffer.from(slim(source)).toString('base64')}`);

const PIECES =
  String.raw`a é 𝒜 · . ^ $ | ( ) (?: (?= (?<! (?i: (?<n> (?<ž𝒜·> (?<·> \k<n> \1 [ [^ ] - -- && * +? {2} {1,} {
  \d \W \b \é \- \cA \07 \x41 \u00e9 \u{1F9ED} \q{a} \p{L} \P{Nd} \p{Alphabetic} \p{Script=Greek} \p{gc=Lu} \p{RGI_Emoji}
  \p{Nonsense} \p{Script=Nonsense} [a-z] [^\d_] [é-ž] (a|b)`.split(/\s+/);

function parse(regexpp, pattern, unicode) {
  try {
    return new regexpp.RegExpParser().parsePattern(pattern, 0, pattern.length, { unicode });
  } catch (error) {
    return error.message;
  }
}

test('patterns parse, or fail, as they do with the whole of regexpp', () => {
  let parsed = 0;
  const patterns = fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }).map((pieces) => pieces.join(''));
  const sameTree = (pattern, close, unicode) => {
    const expected = parse(stock, pattern + close, unicode);
    expect(parse(slimmed, pattern + close, unicode)).toEqual(expected);
    if (typeof expected === 'object') parsed++;
  };
  fc.assert(fc.property(patterns, fc.constantFrom('', ')', ']'), fc.boolean(), sameTree), { seed: 1, numRuns: 4000 });
  expect(parsed).toBeGreaterThan(500);
});

test('a regexpp of another shape stops the build', () => {
  expect(() => slim('')).toThrow('no longer has');
});
