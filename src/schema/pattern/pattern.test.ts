import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { compileSchema } from '../../automaton/compile-schema.js';
import { runs } from '../../automaton/testing/arbitraries.js';
import { LIMITS } from '../../limits.js';
import { withAllowance } from '../language/allowance.js';
import { matches } from '../language/language.js';
import { PatternCompiler } from './compile-pattern.js';
import { Pattern, sourceOf } from './pattern.js';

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
    fc.constantFrom('^', '$', '^', '$', '\\b', '\\B', '(a|b)\\1'),
    fc.tuple(atom, quantifier).map((parts) => parts.join('')),
    fc.tuple(tie('whole'), fc.option(quantifier)).map(([inner, repeat]) => `(${inner})${repeat ?? ''}`),
    fc
      .tuple(fc.constantFrom('?=', '?!', '?=', '?!', '?<=', '?<!'), tie('whole'))
      .map(([kind, inner]) => `(${kind}${inner})`),
  ),
  whole: fc
    .array(fc.array(tie('part'), { maxLength: 3 }), { minLength: 1, maxLength: 2 })
    .map((options) => options.map((parts) => parts.join('')).join('|')),
})).whole;
const text = fc.string({ unit: fc.constantFrom('a', 'b', '1', ' ', '\n', '_', 'é', 'É', '🧭', '😀'), maxLength: 5 });

/** The automaton, where there is one, and the backtracker both answer as `native` does. Gives whether there is one. */
function expectSame(source, native, texts) {
  const tested = new Pattern(source);
  const { language } = new Pattern(source);
  for (const each of texts) {
    expect(tested.test(each), `${source} on ${JSON.stringify(each)}`).toBe(native.test(each));
    if (language) expect(matches(language, each), `${source} on ${JSON.stringify(each)}`).toBe(native.test(each));
  }
  return language !== undefined;
}

function tryRegExp(source, flags) {
  try {
    return new RegExp(source, flags);
  } catch {}
}

test('a pattern matches what RegExp matches, under any flags', { timeout: 3_000_000 }, () => {
  let compiled = 0;
  const agrees = fc.property(
    source,
    fc.boolean(),
    fc.constantFrom('u', 'u', 'u', '', 'iu', 'i', 'su', 'mu'),
    fc.array(text, { minLength: 20, maxLength: 20 }),
    (body, anchored, flags, texts) => {
      const own = tryRegExp(anchored ? `^(?:${body})$` : body, flags);
      fc.pre(own !== undefined);
      // V8 also tries an empty match in the middle of a surrogate pair, which the specification does not.
      const native = new RegExp(`(?<![^])[^]*?(?:${own.source})`, `${flags}y`);
      const fromStart = { test: (each) => each.search(native) === 0 };
      if (expectSame(sourceOf(own), fromStart, texts)) compiled++;
    },
  );
  fc.assert(agrees, runs(500));
  expect(compiled).toBeGreaterThanOrEqual(200);
});

test('odd spellings are read as RegExp reads them', { timeout: 3_000_000 }, () => {
  const pieces =
    String.raw`a b - - [ [^ ] ] { } , 1 {1,2} {,1} * ? ^ $ | ( (?: (?<n> ) / \\ \- \b \B \cJ \c \0 \1 \k \x61 \x6 \u0061 \u{61} \U0061 \p{Ll} \p \W \d \t \ud83e \uDDED 🧭`.split(
      ' ',
    );
  const character = fc.constantFrom(...'ab-{},1/\\^]uxpBU6\b\n\t\0🧭');
  const texts = fc.array(fc.string({ unit: character, maxLength: 3 }), { minLength: 30, maxLength: 30 });
  let compiled = 0;
  const agrees = fc.property(
    fc.array(fc.constantFrom(...pieces), { maxLength: 5 }),
    fc.constantFrom('%', '[%]', '[^%]'),
    texts,
    (parts, frame, all) => {
      const whole = `^${frame.replace('%', () => parts.join(''))}`;
      const native = tryRegExp(whole, 'u') ?? tryRegExp(whole, '');
      if (native && expectSame(sourceOf(native), native, all)) compiled++;
    },
  );
  fc.assert(agrees, runs(1000));
  expect(compiled).toBeGreaterThan(300);
});

test.each([
  ['^[\\p{L}\\_]+$', ['žuti_list'], ['p{L}']],
  ['^[[:alpha:]]+$', ['Ana'], ['a]']],
  ['^[^[:space:][:punct:]]+[:digit:]$', ['ž1'], ['a 1', 'a!1', 'ad']],
  ['^\\pL\\p{Alnum}[\\p{Punct}\\p{IsGreek}]\\p{Han}$', ['ž1λ中', 'aa!中'], ['pL1!中']],
  ['\\A\\d+\\z', ['12'], ['A1z', '1a']],
  ['\\A\\d+\\Z', ['12'], ['A1Z']],
  ['^a{,2}$', ['', 'aa'], ['a{,2}']],
  ['^[\\w-.]+\\x{e9}\\ \\#{id}$', ['a-.é #{id}'], ['a,é #{id}']],
  ['^[]a]+[^]]$', [']ab'], ['a]']],
  ['^(?i)abc$', ['aBC'], ['abd']],
  ['^a(?i:b)c$', ['aBc'], ['aBC']],
  ['(?s)^a.b$', ['a\nb'], ['ab']],
  ['(?m)^b$', ['a\nb\nc'], ['ab']],
  ['^(?P<q>["\'])a(?P=q)$', ['"a"'], ['"a\'']],
  ['/^[a-z]+$/i', ['Abc'], ['a1']],
  ['/api/\\d+/', ['/api/1/'], ['api/1']],
  ['^.\\-$', ['🧭-'], ['ab-']],
])('%s means what its author meant', (source, good, bad) => {
  const pattern = new Pattern(source);
  expect([good.filter((each) => pattern.test(each)), bad.filter((each) => pattern.test(each))]).toEqual([good, []]);
});

test.each([
  ...String.raw`[a-z&&[^b]] [a-z&&def] [a-z-[aeiou]] [a-d[m-p]] [[:^alpha:]] [[:vowel:]] \Qa.b\E \h \R \e \K \p{Nope} a++ (?>a) (?x)a (?#c) \8`.split(
    ' ',
  ),
])('%s is refused, since JavaScript would give it another meaning', (source) => {
  expect(() => new Pattern(source)).toThrow(SyntaxError);
});

test.each([
  '(a)\\1',
  '(?<=a)b',
  '\\bword',
  '^(a|b)*a(a|b){40}$',
  'a(?!^b)',
  '^(?=a(?!^b))',
  '((?!^a).)+',
  `${'('.repeat(500)}a{99999}${')'.repeat(500)}`,
])('%.30s is beyond the mask', (beyond) => {
  expect(new Pattern(beyond).language).toBeUndefined();
});

test('patterns beyond the mask are still tested', () => {
  expect(['aa', 'ab'].map((each) => new Pattern('(a)\\1').test(each))).toEqual([true, false]);
  expect(['ABC', 'abd'].map((each) => new Pattern('(?i)^abc$').test(each))).toEqual([true, false]);
});

const LONG = 100_000;

test.each([
  ['^(\\w+\\s?){1,100}$', 'Quarterly report for the northern region and its customers.', false],
  ['^(\\w+\\s?){1,100}$', 'a'.repeat(LONG), true],
  ['(?i)^([a-z0-9]+[ -]?)+$', `${'a'.repeat(LONG)}.`, false],
  ['^(\\w+\\s?)+(?<!\\s)$', `${'a'.repeat(LONG)}.`, false],
  ['^(a+)+b$|^a+c$', `${'a'.repeat(LONG)}c`, true],
  ['^(a+)+$', `${'a'.repeat(LONG)}\ud800`, false],
  ['\\bend\\b', `${'a b '.repeat(LONG / 4)}end`, true],
  ['^(["\']).*\\1$', `"${'a'.repeat(LONG)}"`, true],
])('%s is settled within the allowance', (source, text, isMatch) => {
  withAllowance((allowance) => {
    expect(new Pattern(source).test(text)).toBe(isMatch);
    expect(allowance.testing).toBeGreaterThanOrEqual(0);
  });
});

test('a value whose patterns use up the allowance is refused, even under `not`', () => {
  const pattern = '(.*)(.*)(.*)\\1\\2\\3x';
  const texts = Array(50).fill('ab'.repeat(LONG / 2));
  expect(compileSchema({ items: { pattern } }).validate(texts)[0]).toMatchObject({ pointer: '/0', keyword: 'pattern' });
  expect(compileSchema({ not: { pattern } }).validate(texts[0])[0].message).toMatch(/takes too long/);
});

test('patterns beyond the mask share one allowance, and an everyday one still compiles after them', () => {
  const spend = vi.spyOn(PatternCompiler.prototype, 'search');
  const heavy = Array.from({ length: 30 }, (_, index) => ({ pattern: `^(\\w+\\s?){1,${200 + index}}$` }));
  const { report } = compileSchema({ prefixItems: [...heavy, { pattern: '^[A-Z]{2}-\\d{3}$' }] });
  expect(report).toHaveLength(heavy.length);
  expect(spend.mock.contexts.reduce((sum, { work }) => sum + work, 0)).toBeLessThan(2 * LIMITS.patternWork);
  spend.mockRestore();
});

test("Python's named groups are read, but not inside a class", () => {
  expect(['2024', '20x4'].map((each) => new Pattern('^(?P<year>\\d{4})$').test(each))).toEqual([true, false]);
  expect(new Pattern('^[(?P<]$').test('P')).toBe(true);
});

test('a long repeat of one class is a loop with bounds', () => {
  const { language, min, max } = new Pattern('^[a-z]{2,1000000}$').bounded;
  expect([language.length, min, max]).toEqual([1, 2, 1_000_000]);
});
