import * as v from 'valibot';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { createMatcher } from '../mask/matcher/matcher.js';
import { byteVocabulary } from '../mask/testing/vocabularies.js';
import { acceptsText, randomWalk } from '../mask/testing/walk.js';
import { Assembler } from './compile/assembler.js';
import { compileSchema } from './compile-schema.js';

const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const closed = (properties, required = []) => object(properties, { required, additionalProperties: false });
const string = { type: 'string' };
const integer = { type: 'integer' };

/** A string is JSON text, and only the mask sees it. Anything else is a value in an array of one, for both. */
function expectExact(schema, { accept = [], refuse = [] }, options) {
  const { automaton, report, validate } = compileSchema(schema, options);
  expect(report).toEqual([]);
  for (const [samples, verdict] of [
    [accept, true],
    [refuse, false],
  ]) {
    for (const sample of samples) {
      const text = typeof sample === 'string' ? sample : JSON.stringify(sample[0]);
      expect(acceptsText(automaton, text), `mask on ${text.slice(0, 99)}`).toBe(verdict);
      if (typeof sample !== 'string')
        expect(validate(sample[0]).length === 0, `validator on ${text.slice(0, 99)}`).toBe(verdict);
    }
  }
}
const values = (...all) => all.map((value) => [value]);
const each = (key, ...all) => all.map((value) => [{ [key]: value }]);

const crate = closed({ size: { $ref: '#/$defs/Size' }, inner: { $ref: '#/$defs/Crate' } }, ['size']);
const size = { enum: ['S', 'L'] };
const crates = {
  accept: values({ size: 'S' }, { size: 'L', inner: { size: 'S' } }),
  refuse: values({ size: 'M' }, { size: {} }, { size: 'L', inner: {} }),
};
const [qty, dish, note] = ['"qty":2', '"dish":"soup"', '"note":"hot"'];
const orders = [
  [qty, dish, note],
  [qty, note, dish],
  [dish, qty, note],
  [dish, note, qty],
  [note, qty, dish],
  [note, dish, qty],
  [qty, dish],
];
const manyKeys = Array.from({ length: 70 }, (_, index) => `k${index}`);
const allKeys = (keys) => Object.fromEntries(keys.map((key) => [key, 1]));

describe('the mask enforces', () => {
  test.each([
    [
      'shorthand classes',
      object({ bin: { ...string, pattern: '^\\d{2}\\/[\\w-]{1,4}\\s\\d$' } }, { required: ['bin'] }),
      { accept: each('bin', '07/a_-Z 3', '07/a\t3'), refuse: each('bin', 'dd/w d', '7/a 3', '٠٧/a 3', '07/abcde 3') },
    ],
    [
      'large lengths',
      object(
        { memo: { ...string, minLength: 1, maxLength: 2000 }, dump: { ...string, maxLength: 1e6 } },
        { required: ['memo'] },
      ),
      { accept: each('memo', 'x'.repeat(2000), '🧭'.repeat(2000)), refuse: each('memo', 'x'.repeat(2001), '') },
    ],
    ['references', { $ref: '#/$defs/Crate', $defs: { Crate: crate, Size: size } }, crates],
    ['references in the other order', { $ref: '#/$defs/Crate', $defs: { Size: size, Crate: crate } }, crates],
    [
      'type lists',
      object(
        {
          nick: { type: ['string', 'null'], maxLength: 3 },
          tier: { type: ['string', 'null'], enum: ['gold'] },
          age: { anyOf: [integer, { type: 'null' }] },
        },
        { required: ['nick'] },
      ),
      {
        accept: values({ nick: null }, { nick: 'Bo', tier: 'gold', age: null }),
        refuse: values({}, { nick: 'Bobby' }, { nick: 4 }, { nick: null, age: '3' }, { nick: null, tier: null }),
      },
    ],
    ['no arguments', closed({}), { accept: ['{}', '{ }'], refuse: values({ sides: 6 }, [], null) }],
    [
      'any key order, each key once',
      closed({ note: string, dish: string, qty: integer }, ['dish', 'qty']),
      { accept: orders.map((members) => `{${members}}`), refuse: [`{${note},${qty}}`, `{"dish":"a",${dish},${qty}}`] },
    ],
    [
      'decimal bounds',
      { type: 'number', exclusiveMinimum: -0.5, maximum: 2.25 },
      {
        accept: ['-0.49', '0', '2.25', '1e-7', '2.250'],
        refuse: ['-0.5', '2.251', '1e1', '.5', '1.', '-0.49999999999999999'],
      },
    ],
    [
      'steps',
      { ...integer, minimum: -10, maximum: 120, multipleOf: 5 },
      { accept: ['-10', '0', '120'], refuse: ['-15', '125', '7', '05', '5.5'] },
    ],
    ['decimal steps', { type: 'number', multipleOf: 0.01 }, { accept: values(0.07, 19.99, 3), refuse: values(0.075) }],
    [
      'round steps',
      { ...integer, multipleOf: 3_600_000 },
      { accept: values(0, 7_200_000), refuse: values(360_000, 3_600_001) },
    ],
    [
      'what a double can hold',
      { type: 'number' },
      { accept: ['5e-324', '1.7976931348623157e308', '3.14159265358979323846'], refuse: ['1e-325', '1.8e308'] },
    ],
    [
      'integers in any spelling',
      integer,
      { accept: ['-9007199254740991', '1e6', '1.5e3', '7.0', '1200e-2'], refuse: ['1.5', '15e-1', '1e400', '1e0001'] },
    ],
    [
      'listed numbers in any spelling, each once',
      { type: 'array', items: { enum: [1, 1e6, 1e-7] }, uniqueItems: true },
      { accept: ['[1.0,1e6,0.0000001]'], refuse: ['[1e5]', '[1e6,1000000]', '[1,1.0]'] },
    ],
    [
      'declared keys and listed strings with escapes',
      closed({ 'é/': { enum: ['café', 'cafe', '🎂 <b>', 'cut \ud83c'] } }),
      {
        accept: ['{"\\u00e9\\/":"caf\\u00E9"}', '{"é/":"\\ud83c\\udf82 \\u003cb>"}', '{"é/":"cut \\ud83c"}'],
        refuse: ['{"é/":"caf\\u00e8"}', '{"é/":"cafe","\\u00e9/":"cafe"}', '{"é/":"cut \ufffd"}'],
      },
    ],
    [
      'required without properties',
      { type: 'object', required: ['sku'] },
      { accept: values({ sku: 'K9' }, { sku: null }, { sku: [1], lot: 2 }), refuse: values({}, { lot: 2 }) },
    ],
    [
      'undeclared keys only once',
      { type: 'object' },
      { accept: ['{"a":{"a":1},"":1,"\\u0000":1}'], refuse: ['{"a":1,"b":1,"a":1}'] },
    ],
    ['declared keys in disguise', object({ a: integer }), { accept: ['{"\\u0062":"x"}'], refuse: ['{"\\u0061":"x"}'] }],
    [
      "keys that are Object's members",
      object(JSON.parse('{"__proto__":{"type":"integer"}}'), { required: ['constructor'] }),
      {
        accept: values(JSON.parse('{"constructor":1,"__proto__":1}')),
        refuse: values({}, JSON.parse('{"constructor":1,"__proto__":""}')),
      },
    ],
    [
      'over 32 properties',
      closed(Object.fromEntries(manyKeys.map((key) => [key, integer])), manyKeys.slice(0, 40)),
      {
        accept: values(allKeys(manyKeys.toReversed())),
        refuse: [[allKeys(manyKeys.slice(1))], `{"k69":1,${JSON.stringify(allKeys(manyKeys)).slice(1)}`],
      },
    ],
    [
      'constant objects in any order',
      { const: { a: [1, 'x'], b: null } },
      { accept: values({ b: null, a: [1, 'x'] }), refuse: values({ a: [1, 'x'] }, { a: [1], b: null }) },
    ],
    [
      'a pattern with gaps in its lengths',
      { ...string, pattern: '^(abc)+$', minLength: 4, maxLength: 6 },
      { accept: values('abcabc'), refuse: values('abc', 'abcabcabc') },
    ],
    [
      'unanchored Unicode patterns',
      { ...string, pattern: '\\p{Lu}\\d' },
      { accept: values('xÉ1x'), refuse: values('é1') },
    ],
    [
      'escapes that are legal only without u',
      { ...string, pattern: '^\\_\\-\\:$' },
      { accept: values('_-:'), refuse: values('_-') },
    ],
    [
      'tuples',
      { type: 'array', prefixItems: [integer, string], items: false, minItems: 1 },
      { accept: values([1], [1, 'a']), refuse: values([], ['a'], [1, 'a', 2]) },
    ],
    [
      'older tuples',
      { type: 'array', items: [integer], additionalItems: string },
      { accept: values([1, 'a', 'b']), refuse: values([1, 2]) },
    ],
    [
      'unique literals',
      { type: 'array', items: { enum: ['a', 'ab', 1, null] }, uniqueItems: true },
      { accept: values(['ab', 'a', null, 1]), refuse: values(['a', 1, 'a'], [null, null]) },
    ],
    [
      'unique strings',
      { type: 'array', items: string, uniqueItems: true },
      { accept: values(['', 'a', 'ab']), refuse: [...values(['', ''], ['a', 'b', 'a']), '["a","\\u0061"]'] },
    ],
    [
      'contains',
      { type: 'array', contains: { const: 1 }, minContains: 2, maxItems: 3 },
      { accept: values([1, 0, 1]), refuse: values([1, 0, 0], [1]) },
    ],
    [
      'patternProperties',
      { type: 'object', patternProperties: { '^x-': string, id$: { minLength: 2 } }, additionalProperties: false },
      { accept: values({ 'x-a': '', id: 1, 'x-id': 'ab' }), refuse: values({ 'x-id': 'a' }, { y: 1 }) },
    ],
    [
      'propertyNames and counts',
      { type: 'object', propertyNames: { pattern: '^[a-z]+$' }, minProperties: 2, maxProperties: 3 },
      {
        accept: values({ a: 1, b: 2 }),
        refuse: [...values({ a: 1 }, { a: 1, B: 2 }, allKeys([...'abcd'])), '{"a":1,"a":2}'],
      },
    ],
    [
      'dependencies',
      object({}, { dependencies: { card: ['cvc'], gift: { required: ['to'] } } }),
      { accept: values({ cvc: 1 }, { card: 1, cvc: 1 }, { to: 1, gift: 1 }), refuse: values({ card: 1 }, { gift: 1 }) },
    ],
    [
      'oneOf',
      { type: 'object', oneOf: [{ required: ['a'] }, { required: ['b'] }] },
      { accept: values({ a: 1 }, { b: 1 }), refuse: values({}, { a: 1, b: 1 }) },
    ],
    [
      'not',
      { type: ['string', 'integer'], not: { enum: ['root', 0] } },
      { accept: values('roo', 'roots', -1, 1), refuse: values('root', 0) },
    ],
    [
      'if and then',
      object(
        { kind: { enum: ['a', 'b'] } },
        {
          if: object({ kind: { const: 'a' } }, { required: ['kind'] }),
          then: { required: ['x'] },
          else: { maxProperties: 1 },
        },
      ),
      { accept: values({ x: 1, kind: 'a' }, { kind: 'b' }), refuse: values({ kind: 'a' }, { kind: 'b', x: 1 }) },
    ],
    [
      'unevaluatedProperties over allOf',
      { allOf: [object({ a: integer })], properties: { b: integer }, unevaluatedProperties: false },
      { accept: values({ a: 1, b: 2 }), refuse: values({ c: 1 }) },
    ],
    [
      '$id and $anchor',
      {
        $id: 'https://example.com/a',
        items: { $ref: 'b#n' },
        $defs: { b: { $id: 'b', $defs: { n: { $anchor: 'n', ...integer } } } },
      },
      { accept: values([1]), refuse: values(['x']) },
    ],
    [
      "draft 4's exclusive flag",
      { type: 'number', minimum: 0, exclusiveMinimum: true },
      { accept: values(0.1), refuse: values(0) },
    ],
    ["draft 3's required flag", object({ a: { required: true } }), { accept: values({ a: 1 }), refuse: values({}) }],
    [
      "OpenAPI's nullable",
      { ...string, nullable: true, maxLength: null },
      { accept: values(null, 'a'), refuse: values(1) },
    ],
    [
      "Zod's email and date-time",
      z.object({ mail: z.email(), at: z.iso.datetime() }),
      {
        accept: values({ mail: 'a.b@c.de', at: '2024-02-29T01:02:03Z' }),
        refuse: values({ mail: 'a..b@c.de', at: '2024-02-29T01:02:03Z' }),
      },
    ],
    [
      'a reference to the root from under an `id` that is only an annotation',
      {
        $schema: 'https://json-schema.org/draft/2020-12/schema',
        ...closed({ entry: { id: 'Entry', ...closed({ n: integer, parent: { $ref: '#' } }) } }),
      },
      { accept: each('entry', { parent: { entry: {} } }), refuse: each('entry', { parent: { n: 1 } }) },
    ],
    [
      "Pydantic's pattern for a decimal",
      { ...string, pattern: '^(?!^[-+.]*$)[+-]?0*\\d*\\.?\\d*$' },
      { accept: values('1.5', '-.5', '7'), refuse: values('', '.', '+.', '1x') },
    ],
    [
      "the output of Zod's toJSONSchema, inside another schema",
      closed({ a: z.toJSONSchema(z.string(), { target: 'openapi-3.0' }) }),
      { accept: each('a', 'x'), refuse: each('a', 1) },
    ],
    [
      'whitespace, within bounds',
      { type: 'object' },
      {
        accept: ['{ "a" : [ 1 , 2 ] }', JSON.stringify({ a: [{ b: 1 }] }, null, '\t'), '{\r\n  "a": 1\r\n}'],
        refuse: [`{\n${' '.repeat(LIMITS.indent + 1)}}`, '{\n\n}'],
      },
    ],
  ])('%s', (_, schema, samples) => expectExact(schema, samples));

  test.each([
    ['date', ['2024-02-29', '2000-02-29', '2023-12-31'], ['2023-02-29', '1900-02-29', '2024-04-31', '2024-1-1']],
    [
      'time',
      ['23:59:60Z', '15:59:60-08:00', '05:29:60+05:30', '08:30:06.25+01:00'],
      ['24:00:00Z', '08:30:06', '22:59:60Z', '23:59:60+01:00'],
    ],
    ['date-time', ['2024-02-29T08:30:06Z'], ['2024-02-30T08:30:06Z', '2024-02-29']],
    [
      'duration',
      ['P1Y2M', 'PT36H', 'P2W', 'PT1H5S', 'P1Y35D', 'PT0.5S', 'PT1,5H', '-P1D', 'P1W2D'],
      ['P', 'PT', 'P1S', 'PT1.5H2M'],
    ],
    ['email', ['jo+x@mail.example', 'root@localhost', '"j o"@a.b', 'jo@[10.0.0.1]'], ['jo@', '.jo@a.b', 'jo@-a.b']],
    ['hostname', ['a-b.example'], ['a_b', '-a', 'a'.repeat(64), 'a.'.repeat(127).concat('a')]],
    [
      'uri',
      ['https://a.example:80/b?c#d', 'urn:x:1', 'magnet:?xt=1', 'http://[::1]/'],
      ['/b', 'http://a b', 'http://a/%zz'],
    ],
    ['uri-template', ['/a/{b}{?c,d*}'], ['/a/{b']],
    ['uuid', ['123e4567-e89b-12d3-A456-426614174000'], ['123e4567']],
    ['ipv4', ['10.0.0.255'], ['10.0.0.256', '01.0.0.1']],
    ['ipv6', ['::', '1::8', '::ffff:1.2.3.4'], ['1::2::3', '12345::']],
    ['uri-reference', ['../a?b', ''], ['a b']],
    ['iri', ['https://é.example/ü'], ['/ü']],
    ['iri-reference', ['/ü'], ['\\ü']],
    ['idn-email', ['jö@é.example'], ['jö']],
    ['idn-hostname', ['é.example'], ['-é']],
    ['json-pointer', ['', '/a~1b'], ['a', '/~2']],
    ['relative-json-pointer', ['0#', '1/a'], ['/a', '01']],
  ])('format %s', (format, good, bad) =>
    expectExact({ ...string, format }, { accept: values(...good), refuse: values(...bad) }),
  );
});

describe("undeclaredKeys: 'forbid'", () => {
  const forbid = { undeclaredKeys: 'forbid' };

  test('closes an object once, after merging', () => {
    const schema = {
      allOf: [object({ a: integer })],
      anyOf: [object({ b: integer }), object({ c: object({ d: integer }) })],
    };
    expectExact(
      schema,
      {
        accept: values({ a: 1, b: 1 }, { a: 1, c: { d: 1 } }),
        refuse: values({ b: 1, c: { z: 1 } }, { z: 1 }, { c: { z: 1 } }),
      },
      forbid,
    );
  });

  test('lets an object have the keys of every branch of an anyOf that it fits', () => {
    const needing = (name, more) => object({ [name]: string, ...more }, { required: [name] });
    expectExact(
      { anyOf: [needing('mail'), needing('phone'), needing('fax')] },
      {
        accept: values({ mail: '', fax: '' }, { mail: '', phone: '', fax: '' }),
        refuse: values({}, { mail: '', phone: 1 }, { mail: '', z: '' }),
      },
      forbid,
    );
    const tagged = (kind, name) => object({ kind: { const: kind }, [name]: string }, { required: ['kind'] });
    expectExact({ anyOf: [tagged(1, 'a'), tagged(2, 'b')] }, { refuse: values({ kind: 1, a: '', b: '' }) }, forbid);
  });

  test('leaves open an object that declares nothing, or speaks of other keys', () => {
    expectExact(
      object({ free: { type: 'object' }, map: object({ a: integer }, { additionalProperties: true }) }),
      { accept: values({ free: { z: 1 }, map: { z: 1 } }) },
      forbid,
    );
  });

  test('refuses a value that fits only a branch which closing has emptied', () => {
    const schema = { anyOf: [object({ a: integer }, { minProperties: 2 }), { type: 'null' }] };
    expectExact(schema, { accept: values(null), refuse: values({ a: 1, z: 1 }) }, forbid);
  });

  test('lets an item have the keys that `contains` declares', () => {
    const schema = { type: 'array', items: object({ a: integer }), contains: { required: ['b'] } };
    expectExact(
      schema,
      { accept: values([{ a: 1, b: 1 }], [{ a: 1 }, { b: 1 }]), refuse: values([{ a: 1 }], [{ b: 1, z: 1 }]) },
      forbid,
    );
  });

  test('points at the undeclared key', () => {
    const { validate } = compileSchema(object({ list: { items: object({ a: integer }) } }), forbid);
    expect(validate({ list: [{ a: 1, 'b/c': 2 }] })).toEqual([
      { pointer: '/list/0/b~1c', keyword: 'additionalProperties', message: 'is not allowed' },
    ]);
  });
});

describe('the report', () => {
  test.each([
    ['pattern', { ...string, pattern: '^(a|b)*a(a|b){40}$' }, 'a'],
    ['format', { ...string, format: 'regex' }, '('],
    ['multipleOf', { ...integer, multipleOf: 1_000_003 }, 5],
    ['uniqueItems', { type: 'array', items: { type: 'object' }, uniqueItems: true }, [{}, {}]],
    ['maxContains', { type: 'array', contains: integer, maxContains: 1 }, [1, 2]],
    ['not', { type: 'number', not: integer }, 1],
  ])('names %s, which the validator then checks', (keyword, schema, invalid) => {
    const { automaton, report, validate } = compileSchema(object({ x: schema }));
    expect(report).toEqual([{ pointer: '/properties/x', keyword }]);
    expect(acceptsText(automaton, JSON.stringify({ x: invalid }))).toBe(true);
    expect(validate({ x: invalid })).toMatchObject([{ pointer: '/x', keyword }]);
  });
});

test.each([
  ['properties', { properties: { a: false } }, { a: 1 }],
  ['patternProperties', { patternProperties: { a: false } }, { a: 1 }],
  ['additionalProperties', { additionalProperties: false }, { a: 1 }],
  ['prefixItems', { prefixItems: [false] }, [1]],
  ['items', { items: false }, [1]],
])('the validator blames %s for a member that it forbids', (keyword, schema, invalid) => {
  expect(compileSchema(schema).validate(invalid)).toMatchObject([{ keyword }]);
});

describe('a bad schema', () => {
  const nested = (depth) => Array.from({ length: depth }).reduce((inner) => ({ items: inner }), {});
  test.each([
    ['a dangling reference', object({ a: { $ref: '#/$defs/none' } }), 'invalid-schema', '/properties/a'],
    ['a remote reference', { items: { $ref: 'https://example.com/s.json' } }, 'invalid-schema', '/items'],
    [
      'an empty cycle',
      { $ref: '#/$defs/a', $defs: { a: { anyOf: [{ $ref: '#/$defs/a' }] } } },
      'invalid-schema',
      '/$defs/a',
    ],
    ['an unknown type', object({ a: { type: 'List[str]' } }), 'invalid-schema', '/properties/a'],
    ['a broken pattern', { pattern: '(' }, 'invalid-schema', ''],
    ['a bound that is text', { minimum: 'one' }, 'invalid-schema', ''],
    ['a Zod type inside it', object({ a: z.string() }), 'invalid-schema', '/properties/a'],
    ['a Valibot type inside it', object({ a: v.object({ b: v.string() }) }), 'invalid-schema', '/properties/a'],
    ['Zod types and no object round them', { city: z.string() }, 'invalid-schema', ''],
    ['a promise in its place', Promise.resolve(string), 'invalid-schema', ''],
    ['a date among its values', object({ a: { enum: [new Date(0)] } }), 'invalid-schema', '/properties/a'],
    ['no schema at all', null, 'invalid-schema', ''],
    [
      'a contradiction',
      closed({ a: { ...integer, minimum: 1.2, maximum: 1.8 } }, ['a']),
      'unsatisfiable-schema',
      '/properties/a',
    ],
    ['recursion without end', closed({ a: { $ref: '#' } }, ['a']), 'unsatisfiable-schema', '/properties/a'],
    ['deep nesting', nested(100_000), 'limit-exceeded', '/items'.repeat(LIMITS.schemaDepth + 1)],
  ])('with %s names the place', (_, schema, code, pointer) => {
    expect(() => compileSchema(schema)).toThrow(expect.objectContaining({ name: 'ToolmaskError', code, pointer }));
  });

  test('from a library says what it cannot express', () => {
    expect(() => compileSchema(z.date())).toThrow(/is a z.date\(\), which has no JSON form/);
  });
});

describe('size', () => {
  const { vocabulary } = byteVocabulary();

  test('large bounds cost nothing', () => {
    const sized = (bound) =>
      compileSchema(
        object({
          a: { ...string, minLength: bound, maxLength: bound },
          b: { type: 'array', minItems: bound, maxItems: bound },
        }),
      ).automaton.code.length;
    expect(sized(1_000_000)).toBe(sized(10));
  });

  test('a model that always prefers a digit still ends the number', () => {
    const matcher = createMatcher(compileSchema({ type: 'number' }).automaton, vocabulary);
    for (const byte of new TextEncoder().encode('0.')) matcher.accept(byte);
    let digits = 0;
    while (digits < 99 && matcher.accept(0x37)) digits++;
    expect(digits).toBe(LIMITS.digits);
  });

  test('past the depth limit a value can only end', () => {
    const chain = { anyOf: [closed({ a: { $ref: '#' } }, ['a']), { type: 'null' }] };
    for (const [schema, open, middle, close] of [
      [true, '[', '', ']'],
      [chain, '{"a":', 'null', '}'],
    ]) {
      const nestedText = (depth) => open.repeat(depth) + middle + close.repeat(depth);
      expectExact(schema, { accept: [nestedText(LIMITS.maskDepth - 1)], refuse: [nestedText(LIMITS.maskDepth + 1)] });
    }
  });

  test('the validator refuses a value that is too deep or cyclic', () => {
    const cyclic = [];
    cyclic.push(cyclic);
    expect(compileSchema(true).validate(cyclic)).toMatchObject([{ keyword: 'depth' }]);
  });

  test('unions of unions are reported, not multiplied out', () => {
    const allOf = manyKeys.map((key) => ({ anyOf: [{ required: [key] }, { required: [`${key}x`] }] }));
    const { automaton, report } = compileSchema({ type: 'object', allOf }, { undeclaredKeys: 'forbid' });
    expect(report).toContainEqual({ pointer: '/allOf/69', keyword: 'anyOf' });
    expect(acceptsText(automaton, JSON.stringify(allKeys(manyKeys)))).toBe(true);
  });

  test.each([200, 2000])('of %i conditions, the first are masked and the rest are left to the validator', (length) => {
    const countries = Array.from({ length }, (_, index) => `C${index}`);
    const allOf = countries.map((country, index) => ({
      if: object({ country: { const: country } }, { required: ['country'] }),
      then: object({ zip: { const: index } }),
    }));
    const schema = object({ country: { enum: countries } }, { allOf });
    const { automaton, report, validate } = compileSchema(schema, { undeclaredKeys: 'forbid' });
    const last = length - 1;
    expect(report).toContainEqual({ pointer: `/allOf/${last}`, keyword: 'if' });
    const texts = [
      [0, 0],
      [0, 1],
      [last, last],
    ].map(([index, zip]) => JSON.stringify({ country: `C${index}`, zip }));
    expect(texts.map((text) => acceptsText(automaton, text))).toEqual([true, false, true]);
    expect(validate({ country: `C${last}`, zip: 0 })).toMatchObject([{ pointer: '/zip' }]);
  });

  test('costly steps share one allowance, and an everyday one is still masked after them', () => {
    const steps = [...Array.from({ length: 100 }, (_, index) => 401 + 10 * index), 5];
    const { report } = compileSchema({ prefixItems: steps.map((multipleOf) => ({ multipleOf, maximum: 1e9 })) });
    expect(report.length).toBeGreaterThan(90);
    expect(report.map(({ pointer }) => pointer)).not.toContain('/prefixItems/100');
  });

  test('a discriminated union of 300 branches is exact', () => {
    const oneOf = Array.from({ length: 300 }, (_, index) =>
      object({ kind: { const: index }, [`p${index}`]: string }, { required: ['kind'] }),
    );
    expectExact({ oneOf }, { accept: values({ p299: 'a', kind: 299 }), refuse: values({ p299: 1, kind: 299 }) });
  });

  test('every branch of a union of 3,000 can be written', () => {
    const oneOf = Array.from({ length: 3000 }, (_, index) =>
      closed({ op: { const: `op${index}` }, n: integer }, ['op']),
    );
    expectExact(
      { oneOf },
      { accept: values({ op: 'op1099' }, { n: 1, op: 'op2999' }), refuse: values({ op: 'op3000' }) },
    );
  });

  test('nested unions that are told apart last lose no branch', () => {
    const branches = Array.from({ length: 12 }, (_, index) =>
      closed({ left: { $ref: '#' }, op: { const: index }, [`p${index}`]: integer }, ['left', 'op']),
    );
    const tree = (depth, last) => (depth === 0 ? null : { left: tree(depth - 1), op: 11 - (depth % 3), ...last });
    const schema = { anyOf: [...branches, { type: 'null' }] };
    expectExact(schema, { accept: values(tree(30), tree(30, { p11: 1 })), refuse: values(tree(30, { p10: 1 })) });
    const { automaton, validate } = compileSchema(schema);
    for (let seed = 0; seed < 10; seed++) {
      const { text, finished } = randomWalk(automaton, seed, { words: ['{"left":', '}}'], compare: seed === 0 });
      if (finished) expect(validate(JSON.parse(text))).toEqual([]);
    }
  });

  test('a oneOf of 2,000 titled constants is exact', () => {
    const oneOf = Array.from({ length: 2000 }, (_, index) => ({ const: `v${index % 1999}`, title: 'A value' }));
    expectExact({ oneOf }, { accept: values('v1', 'v1998'), refuse: values('v0', 'v1999') });
  });

  test('names that nest too deeply for the stack give a typed error', () => {
    const longest = 'a'.repeat(12_000);
    const branches = Array.from(longest, (_, length) => ({ text: longest.slice(0, length), next: 0 }));
    expect(() => new Assembler().trie(branches)).toThrow(expect.objectContaining({ code: 'limit-exceeded' }));
  }, 60_000);

  test('a chain of 5,000 definitions needs no deep stack', () => {
    const $defs = Object.fromEntries(
      Array.from({ length: 5000 }, (_, index) => [index, closed({ next: { $ref: `#/$defs/${(index + 1) % 5000}` } })]),
    );
    expect(randomWalk(compileSchema({ $ref: '#/$defs/0', $defs }).automaton, 1).finished).toBe(true);
  });
});
