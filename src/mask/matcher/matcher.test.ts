import { describe, expect, test } from 'vitest';
import { OPEN_AUTOMATON } from '../../automaton/compile/any-text.js';
import { compileGrammar } from '../../automaton/compile/compile-grammar.js';
import { compileSchema } from '../../automaton/compile-schema.js';
import { choice, gap, literal, marker, optional, sequence, text, value } from '../../automaton/grammar.js';
import { analyseSchema } from '../../schema/analyse.js';
import { byteVocabulary, qwenVocabulary } from '../testing/vocabularies.js';
import { acceptsText, allowedTokens, randomWalk } from '../testing/walk.js';
import { createVocabulary, tokenBytes } from '../vocabulary/vocabulary.js';
import { EngineMatcher } from './engine-matcher.js';
import { createMatcher } from './matcher.js';

const bytes = (string) => new TextEncoder().encode(string);
const closed = (properties, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});

function matcherFor(automaton, options) {
  const { vocabulary, end, idOf } = byteVocabulary(options);
  const matcher = new EngineMatcher(automaton, vocabulary);
  const feed = (string) =>
    expect(
      bytes(string).every((byte) => matcher.accept(byte)),
      string,
    ).toBe(true);
  return { matcher, vocabulary, end, idOf, feed, allows: (word) => matcher.allows(idOf(word)) };
}

describe('tokens that span boundaries', () => {
  const words = ['{}', '":"', '"}}', '"}', '{"a":{"', '"}}}'];
  const { automaton } = compileSchema(closed({ a: closed({ b: { type: 'string', minLength: 1 } }) }));

  test('an empty object is refused while a key is required', () => {
    expect(matcherFor(automaton, { words }).allows('{}')).toBe(false);
    expect(matcherFor(compileSchema(closed({})).automaton, { words }).allows('{}')).toBe(true);
  });

  test('one token may close a key and open a value, or close several levels', () => {
    const { matcher, idOf, allows, end } = matcherFor(automaton, { words });
    for (const word of ['{"a":{"', 'b', '":"']) expect(matcher.accept(idOf(word))).toBe(true);
    expect(allows('"}}')).toBe(false);
    matcher.accept(idOf('x'));
    expect(['"}', '"}}', '"}}}'].map(allows)).toEqual([true, true, false]);
    matcher.accept(idOf('"}}'));
    expect(matcher.allows(end)).toBe(true);
  });
});

describe('characters', () => {
  test('may be split across tokens, and count once', () => {
    const words = [[0x63, 0x61, 0x66, 0xc3], [0xa9, 0x20, 0xf0, 0x9f], [0xa7], [0xad]];
    const { matcher, vocabulary, feed, allows } = matcherFor(
      compileSchema({ type: 'string', maxLength: 6 }).automaton,
      { words },
    );
    feed('"');
    for (const id of [256, 257, 258]) expect(matcher.accept(id)).toBe(true);
    expect(allows('"')).toBe(false);
    expect(matcher.accept(259)).toBe(true);
    expect(allowedTokens(matcher, vocabulary)).toEqual([0x22]);
  });

  const { automaton } = compileSchema({ type: 'string' });
  test.each([
    [[0xc0, 0x80]],
    [[0xe0, 0x9f, 0xbf]],
    [[0xed, 0xa0, 0x80]],
    [[0xf0, 0x8f, 0xbf, 0xbf]],
    [[0xf4, 0x90, 0x80, 0x80]],
    [[0x80]],
    [[0xc3]],
    [[0x0a]],
  ])('%j is refused', (invalid) => {
    expect(acceptsText(automaton, [0x22, ...invalid, 0x22])).toBe(false);
  });

  test('escapes count as the characters that they spell', () => {
    const one = compileSchema({ type: 'string', pattern: '^[é🧭/\\n]$' }).automaton;
    for (const good of ['\\u00E9', '\\ud83e\\udded', '\\/', '\\n'])
      expect(acceptsText(one, `"${good}"`), good).toBe(true);
    for (const bad of ['\\u00e8', '\\ud83e', '\\udded', '\\t', '\\x', "\\'"])
      expect(acceptsText(one, `"${bad}"`), bad).toBe(false);
  });
});

describe('markers', () => {
  const automaton = compileGrammar(
    sequence(
      text({ until: ['<call>'] }),
      optional(sequence(marker('<call>'), value(compileSchemaNode({ type: 'string' })))),
    ),
  );
  const options = { words: ['a<ca', 'll>"'], special: ['<call>', '<other>', '<ca'] };

  test('count as one control token or in pieces', () => {
    for (const pieces of [
      ['<call>', '"'],
      ['a<ca', 'll>"'],
    ]) {
      const { matcher, idOf, end } = matcherFor(automaton, options);
      for (const piece of pieces) expect(matcher.accept(idOf(piece))).toBe(true);
      expect(matcher.allows(end)).toBe(false);
    }
  });

  test('a control token is allowed only where its whole marker is expected', () => {
    const { feed, allows } = matcherFor(automaton, options);
    expect(['<call>', '<other>', '<ca'].map(allows)).toEqual([true, false, false]);
    feed('<call>"');
    expect(allows('<call>')).toBe(false);
  });

  test('fillMask equals allows around them', () => {
    const finished = [1, 2, 3, 4, 5, 6].filter(
      (seed) => randomWalk(automaton, seed, { ...options, compare: true, maxTokens: 60 }).finished,
    );
    expect(finished.length).toBeGreaterThan(0);
  });

  test('a token budget leaves only the closing marker', () => {
    const thinking = compileGrammar(sequence(text({ until: ['</think>'], tokenBudget: 3 }), marker('</think>')));
    const { matcher, vocabulary, feed, idOf } = matcherFor(thinking, { special: ['</think>'] });
    feed('abé');
    expect(allowedTokens(matcher, vocabulary)).toEqual([0x3c, idOf('</think>')]);
  });

  test('an open grammar lets control tokens pass, but for its own markers', () => {
    const { vocabulary: own } = byteVocabulary({ special: ['<think>', '<box>'] });
    const [think, box] = ['<think>', '<box>'].map((spelling) =>
      own.special.find((id) => new TextDecoder().decode(tokenBytes(own, id)) === spelling),
    );
    const grammar = sequence(optional(marker('<think>')), text({ until: ['<think>'] }));
    const matcher = createMatcher(compileGrammar(grammar, { openExcept: ['<think>'] }), own);
    expect([think, box].map((id) => matcher.allows(id))).toEqual([true, true]);
    matcher.accept(0x61);
    expect([think, box].map((id) => allowedTokens(matcher, own).includes(id))).toEqual([false, true]);
    expect([think, box].map((id) => matcher.accept(id))).toEqual([false, true]);
  });

  test('free text counts as prose, and a string in a value does not', () => {
    const string = value(analyseSchema({ type: 'string' }, { undeclaredKeys: 'allow' }).node);
    const grammar = sequence(text({ until: ['<c>'] }), marker('<c>'), string);
    const matcher = new EngineMatcher(compileGrammar(grammar), byteVocabulary().vocabulary);
    const isProseAfter = (more) => bytes(more).every((byte) => matcher.accept(byte)) && matcher.inProse();
    expect([isProseAfter('Hi'), isProseAfter('<c>"a')]).toEqual([true, false]);
  });

  test('open text takes control tokens, and refuses only invalid UTF-8', () => {
    const { matcher, allows, end } = matcherFor(OPEN_AUTOMATON, options);
    expect([allows('<other>'), matcher.allows(0x80), matcher.allows(end)]).toEqual([true, false, true]);
    matcher.accept(0xc3);
    expect([allows('a'), matcher.allows(0xa9), matcher.allows(end)]).toEqual([false, true, false]);
  });
});

function compileSchemaNode(schema) {
  return analyseSchema(schema, { undeclaredKeys: 'forbid' }).node;
}

describe('a matcher', () => {
  const { automaton } = compileSchema({ type: 'integer' });

  test('changes nothing when it refuses, allows nothing after the end, and resets', () => {
    const { matcher, vocabulary, end, feed } = matcherFor(automaton, { words: ['1x'] });
    const first = allowedTokens(matcher, vocabulary);
    for (const id of [256, end, -1, 1e6, 0.5, Number.NaN, '49']) expect(matcher.accept(id)).toBe(false);
    expect(allowedTokens(matcher, vocabulary)).toEqual(first);
    feed('12');
    expect(matcher.accept(end)).toBe(true);
    expect(allowedTokens(matcher, vocabulary)).toEqual([]);
    matcher.reset();
    expect(allowedTokens(matcher, vocabulary)).toEqual(first);
  });

  test('never allows an empty token, and allows each of two equal ones', () => {
    const vocabulary = createVocabulary({
      tokens: [bytes(''), bytes('1'), bytes('1'), bytes('')],
      special: [0],
      end: [3],
    });
    expect(allowedTokens(createMatcher(automaton, vocabulary), vocabulary)).toEqual([1, 2]);
  });

  test('allows an end token only at the end, even where its spelling would fit', () => {
    const vocabulary = createVocabulary({ tokens: [bytes('1'), bytes('2')], end: [1] });
    const matcher = createMatcher(automaton, vocabulary);
    expect([allowedTokens(matcher, vocabulary), matcher.allows(1)]).toEqual([[0], false]);
  });

  test('works on clones', () => {
    const { vocabulary } = byteVocabulary();
    const matcher = createMatcher(structuredClone(automaton), structuredClone(vocabulary));
    expect([matcher.allows(0x31), matcher.allows(0x61)]).toEqual([true, false]);
  });

  test('says what is wrong with its arguments', () => {
    const { vocabulary } = byteVocabulary();
    const invalid = expect.objectContaining({ code: 'invalid-option' });
    expect(() => createMatcher(vocabulary, automaton)).toThrow(invalid);
    expect(() => createMatcher(automaton, vocabulary).fillMask(new Uint32Array(8))).toThrow(invalid);
    for (const wrong of [new Uint8Array(9), new Uint16Array(17), new Float32Array(9), Array(9).fill(0), undefined])
      expect(() => createMatcher(automaton, vocabulary).fillMask(wrong)).toThrow(invalid);
    expect(() => createVocabulary({ tokens: [bytes('a')], end: [0], specials: [] })).toThrow('Did you mean `special`?');
    expect(() => createVocabulary({ tokens: [bytes('a')], end: 0 })).toThrow(invalid);
    expect(() => createVocabulary()).toThrow(invalid);
    expect(() => createVocabulary({ tokens: ['a'], end: [0] })).toThrow(invalid);
    expect(() => createVocabulary({ tokens: [bytes('a')], end: [1] })).toThrow(invalid);
    expect(() => createVocabulary({ tokens: [bytes('a')], end: [] })).toThrow(invalid);
  });
});

test('each of hundreds of undeclared keys is refused a second time, in its own object only', () => {
  const { matcher, feed } = matcherFor(compileSchema({ type: 'object' }).automaton);
  const keys = ['', ...Array.from({ length: 300 }, (_, index) => `k${index}`)];
  feed('{');
  for (const [index, key] of keys.entries()) {
    const earlier = keys[index >> 1];
    feed(`"${key}":{"${earlier}":1},"${earlier}`);
    expect(matcher.allows(0x22), earlier).toBe(false);
    feed(`-${index}":1,`);
  }
});

describe('looking ahead', () => {
  const call = sequence(
    choice(marker('<call>'), marker('<cancel>')),
    gap('\n'),
    value(compileSchemaNode(closed({ city: { enum: ['Zürich', 'Zäune'] }, days: { const: 3 } }, ['city']))),
    literal(';'),
  );

  test.each([
    ['', ''],
    ['<call>', '\n{"'],
    ['<call>{"c', 'ity": "Z'],
    ['<call>{"city":"Zü', 'rich"'],
    ['<call>{"city":"Zürich",', ' "days": 3};'],
  ])('after %j it is %j', (written, forced) => {
    const { matcher, feed } = matcherFor(compileGrammar(call));
    feed(written);
    const out = new Uint8Array(64);
    expect(new TextDecoder().decode(out.subarray(0, matcher.lookAhead(out)))).toBe(forced);
    feed(forced);
  });
});

test('a text must end once only unusual whitespace could follow', () => {
  const { matcher, feed } = matcherFor(compileGrammar(sequence(literal('a'), optional(literal('b')), gap())));
  const after = (written) => {
    feed(written);
    return matcher.mustEnd();
  };
  expect(['', 'a', 'b'].map(after)).toEqual([false, false, true]);
});

describe('with real vocabularies', () => {
  const schema = {
    type: 'object',
    properties: {
      note: { type: 'string', minLength: 2, maxLength: 9 },
      mail: { type: 'string', format: 'email' },
      tags: { type: 'array', items: { type: 'string' }, uniqueItems: true },
    },
  };
  const sample = '{"note": "a (b).", "mail": "jo@x.org", "tags": ["...", "é"], "other.": "?"}';

  function expectMasksToEqualAllows(vocabulary, ids) {
    const matcher = createMatcher(compileSchema(schema).automaton, vocabulary);
    for (const id of ids) {
      const allowed = new Set(allowedTokens(matcher, vocabulary));
      const differing = [];
      for (let token = 0; token < vocabulary.size; token++)
        if (matcher.allows(token) !== allowed.has(token)) differing.push(token);
      expect(differing).toEqual([]);
      expect(matcher.accept(id)).toBe(true);
    }
  }

  test("fillMask equals allows for each of Qwen3's tokens", () => {
    const { vocabulary, encode, end } = qwenVocabulary();
    expectMasksToEqualAllows(vocabulary, [...encode(sample), end]);
  });

  test('no token ends a key as one that is there already', () => {
    const { vocabulary, encode } = qwenVocabulary();
    const [closer] = encode(')":');
    const closesAfter = (written) => {
      const matcher = createMatcher(compileSchema({ type: 'object' }).automaton, vocabulary);
      expect(encode(written).every((id) => matcher.accept(id))).toBe(true);
      return allowedTokens(matcher, vocabulary).includes(closer);
    };
    expect(['{"a": 1, "a', '{"b)": 1, "a', '{"a)": 1, "b": 1, "a'].map(closesAfter)).toEqual([true, true, false]);
  });

  test('262,144 tokens work', () => {
    const alphabet = 'ab"é :,{}\\1.';
    const word = (index) =>
      Array.from(index.toString(alphabet.length), (digit) => alphabet[Number.parseInt(digit, 36)]).join('');
    const { vocabulary } = byteVocabulary({ words: Array.from({ length: 2 ** 18 - 257 }, (_, index) => word(index)) });
    expect(vocabulary.size).toBe(262_144);
    expectMasksToEqualAllows(vocabulary, bytes('{"a":"b"'));
  });
});
