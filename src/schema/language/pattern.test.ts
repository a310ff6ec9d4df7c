import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../automaton/testing/arbitraries.js';
import { matches } from './language.js';
import { Pattern } from './pattern.js';

const atom = fc.constantFrom(
  'a',
  'b',
  '1',
  '.',
  '\\d',
  '\\W',
  '\\s',
  '\\S',
  '[a-c]',
  '[^a]',
  '[\\w-]',
  '[^\\d\\s]',
  '[]',
  '[^]',
  'é',
  '🧭',
  '\\p{L}',
  '\\P{Lu}',
  '\\_',
  '\\n',
  '\\ud83e',
);
const quantifier = fc.constantFrom('*', '+', '?', '{2}', '{0,2}', '{2,}', '*?');
const source = fc.letrec((tie) => ({
  part: fc.oneof(
    { maxDepth: 4, depthSize: 'small' },
    atom,
    fc.constantFrom('^', '$'),
    fc.tuple(atom, quantifier).map((parts) => parts.join('')),
    fc.tuple(tie('whole'), fc.option(quantifier)).map(([inner, repeat]) => `(${inner})${repeat ?? ''}`),
    fc.tuple(fc.constantFrom('?=', '?!'), tie('whole')).map(([kind, inner]) => `(${kind}${inner})`),
  ),
  whole: fc
    .array(fc.array(tie('part'), { maxLength: 3 }), { minLength: 1, maxLength: 2 })
    .map((options) => options.map((parts) => parts.join('')).join('|')),
})).whole;
const text = fc.string({ unit: fc.constantFrom('a', 'b', '1', ' ', '\n', '_', 'é', 'É', '🧭', '😀'), maxLength: 5 });

test('a compiled pattern matches what RegExp matches', { timeout: 3_000_000 }, () => {
  let compiled = 0;
  const agrees = fc.property(
    source,
    fc.boolean(),
    fc.array(text, { minLength: 25, maxLength: 25 }),
    (body, anchored, texts) => {
      const whole = anchored ? `^(?:${body})$` : body;
      const unicode = !whole.includes('\\_');
      // V8 also tries an empty match in the middle of a surrogate pair, which the specification does not.
      const native = new RegExp(`^[^]*?(?:${whole})`, unicode ? 'u' : '');
      const { language } = new Pattern(whole);
      fc.pre(language !== undefined);
      compiled++;
      for (const each of texts) expect(matches(language, each), JSON.stringify(each)).toBe(native.test(each));
    },
  );
  fc.assert(agrees, runs(300));
  expect(compiled).toBeGreaterThanOrEqual(300);
});

test('odd spellings are read as RegExp reads them', { timeout: 3_000_000 }, () => {
  const pieces =
    String.raw`a b - - [ [^ ] ] { } , 1 {1,2} {,1} * ? ^ $ | ( (?: (?<n> ) / \\ \- \b \B \cJ \c \0 \1 \k \x61 \x6 \u0061 \u{61} \U0061 \p{Ll} \p \W \d \t \ud83e \uDDED 🧭`.split(
      ' ',
    );
  const character = fc.constantFrom(...'ab-{},1/\\^]uxpBU6\b\n\t\0🧭');
  const texts = fc.array(fc.string({ unit: character, maxLength: 3 }), { minLength: 80, maxLength: 80 });
  let compiled = 0;
  const agrees = fc.property(
    fc.array(fc.constantFrom(...pieces), { maxLength: 5 }),
    fc.constantFrom('%', '[%]', '[^%]'),
    texts,
    (parts, frame, all) => {
      const whole = `^${frame.replace('%', () => parts.join(''))}`;
      const compile = (flags) => {
        try {
          return new RegExp(whole, flags);
        } catch {}
      };
      const native = compile('u') ?? compile('');
      const language = native && new Pattern(whole).language;
      if (!language) return;
      compiled++;
      expect(all.map((each) => matches(language, each))).toEqual(all.map((each) => native.test(each)));
    },
  );
  fc.assert(agrees, runs(1000));
  expect(compiled).toBeGreaterThan(300);
});

test.each([
  '(a)\\1',
  '(?<=a)b',
  '\\bword',
  '^(a|b)*a(a|b){40}$',
  '(?i)^abc$',
  'a(?!^b)',
  '^(?=a(?!^b))',
  '((?!^a).)+',
  `${'('.repeat(3000)}a{99999}${')'.repeat(3000)}`,
])('%.30s is beyond the mask', (beyond) => {
  expect(new Pattern(beyond).language).toBeUndefined();
});

test('patterns beyond the mask are still tested', () => {
  expect(['aa', 'ab'].map((each) => new Pattern('(a)\\1').test(each))).toEqual([true, false]);
  expect(['ABC', 'abd'].map((each) => new Pattern('(?i)^abc$').test(each))).toEqual([true, false]);
});

test('a pattern on which RegExp backtracks for ever is tested at once', () => {
  expect(new Pattern('^(a+)+$').test(`${'a'.repeat(5000)}!`)).toBe(false);
});

test("Python's named groups are read, but not inside a class", () => {
  expect(['2024', '20x4'].map((each) => new Pattern('^(?P<year>\\d{4})$').test(each))).toEqual([true, false]);
  expect(new Pattern('^[(?P<]$').test('P')).toBe(true);
});

test('a long repeat of one class is a loop with bounds', () => {
  const { language, min, max } = new Pattern('^[a-z]{2,1000000}$').bounded;
  expect([language.length, min, max]).toEqual([1, 2, 1_000_000]);
});
