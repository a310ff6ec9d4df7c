import fc from 'fast-check';

/** FUZZ=50 runs fifty times as many cases, from a seed of its own. */
const scale = Number(process.env.FUZZ ?? 1);
export const runs = (count: number) => ({ numRuns: count * scale, seed: scale });

const name = fc.constantFrom('a', 'b', 'ab', 'é', 'x.', 'q"');
const small = fc.integer({ min: 0, max: 3 });
const number = fc.oneof(fc.integer({ min: -4, max: 12 }), fc.constantFrom(-0.5, 0.25, 1.5, 2.25, 100, 1e-7, 0.1 + 0.2));
const text = fc.constantFrom(
  '',
  'a',
  'b',
  'ab',
  'aa',
  'abab',
  '12',
  'a1',
  'é',
  '🧭',
  'a\n"',
  '2024-02-29',
  '1.2.3.4',
  'x.',
);

/** Small values from a small alphabet, so that many fit a random schema. */
export const jsonValue: fc.Arbitrary<unknown> = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2, depthSize: 'small' },
    fc.oneof(text, number, fc.constantFrom(true, false, null)),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(fc.oneof(name, text), tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
})).value;

const pattern = fc.constantFrom(
  '^a',
  'b$',
  '^(ab)+$',
  '\\d',
  '^[a-c]{1,2}$',
  '^(a|bbb|ccccc)$',
  '^.$',
  '^(?!a)',
  '^[^"]*$',
  '(a)\\1',
);
const type = fc.constantFrom('string', 'number', 'integer', 'boolean', 'null', 'array', 'object');

/** Schemas that mix every keyword, in combinations that nobody would write. */
export const jsonSchema: fc.Arbitrary<object> = fc
  .letrec((tie) => {
    const schema = tie('schema');
    const member = fc.oneof({ weight: 8, arbitrary: schema }, fc.constant({ $ref: '#' }));
    const list = fc.array(schema, { minLength: 1, maxLength: 3 });
    const some = (keywords: Record<string, fc.Arbitrary<unknown>>, maxLength: number) =>
      fc
        .array(fc.oneof(...Object.entries(keywords).map(([keyword, value]) => value.map((each) => [keyword, each]))), {
          minLength: 1,
          maxLength,
        })
        .map(Object.fromEntries);
    const typed = (kind: fc.Arbitrary<unknown>, keywords: fc.Arbitrary<object>) =>
      fc.tuple(fc.option(kind, { freq: 4 }), keywords).map(([each, rest]) => (each ? { type: each, ...rest } : rest));
    const scalar = fc.oneof(
      some({ type: fc.oneof(type, fc.uniqueArray(type, { minLength: 1, maxLength: 3 })) }, 1),
      some(
        {
          const: jsonValue,
          enum: fc.uniqueArray(jsonValue, {
            minLength: 1,
            maxLength: 4,
            selector: (value) => JSON.stringify(value)?.length,
          }),
        },
        1,
      ),
      typed(
        fc.constant('string'),
        some(
          { minLength: small, maxLength: small, pattern, format: fc.constantFrom('date', 'ipv4', 'email', 'uuid') },
          3,
        ),
      ),
      typed(
        fc.constantFrom('number', 'integer'),
        some(
          {
            minimum: number,
            maximum: number,
            exclusiveMinimum: number,
            exclusiveMaximum: number,
            multipleOf: fc.constantFrom(2, 3, 0.25, 20),
          },
          3,
        ),
      ),
    );
    const array = some(
      {
        items: member,
        prefixItems: list,
        minItems: small,
        maxItems: small,
        uniqueItems: fc.constant(true),
        contains: schema,
        minContains: small,
        maxContains: small,
      },
      4,
    );
    const object = some(
      {
        properties: fc.dictionary(name, member, { maxKeys: 3 }),
        required: fc.uniqueArray(name, { maxLength: 2 }),
        additionalProperties: fc.oneof(fc.constant(false), member),
        patternProperties: fc.dictionary(pattern, schema, { maxKeys: 2 }),
        propertyNames: scalar,
        minProperties: small,
        maxProperties: small,
        dependentRequired: fc.dictionary(name, fc.uniqueArray(name, { maxLength: 2 }), { maxKeys: 2 }),
        dependentSchemas: fc.dictionary(name, schema, { maxKeys: 1 }),
      },
      4,
    );
    const combined = fc.oneof(
      some({ allOf: list, anyOf: list, oneOf: list, not: schema }, 2),
      fc.record({ if: schema, then: schema, else: schema }, { requiredKeys: ['if'] }),
    );
    const plain = fc.oneof(
      scalar,
      typed(fc.constant('array'), array),
      typed(fc.constant('object'), object),
      typed(fc.constant('object'), object),
    );
    return {
      schema: fc.oneof(
        { maxDepth: 3, depthSize: 'small' },
        scalar,
        { weight: 3, arbitrary: plain },
        combined,
        fc.tuple(plain, combined).map(([a, b]) => ({ ...a, ...b })),
      ),
    };
  })
  .schema.map((schema) => JSON.parse(JSON.stringify(schema)));

/** Tokens that span every kind of boundary. */
export const AWKWARD_WORDS = [
  ...[
    '{}',
    '[]',
    '{"',
    '":',
    '":"',
    '": "',
    '","',
    '", "',
    '"}',
    '"}}',
    '"]',
    '"],',
    '},{"',
    '[[',
    ']]',
    '""',
    '"":',
    ',"',
    ' "',
    ' "a',
    ' "ab',
    ' "b"',
    ' "1',
    ' ".',
    ' "."',
  ],
  ...[
    '"a',
    '"a"',
    '"ab":',
    '"b":1}',
    '"x',
    '"x.',
    '"x."',
    '"1',
    '"é',
    'ab',
    'abab',
    'aaaa',
    '."',
    '.":',
    '.",',
    'é"',
    '\\"',
    '\\""',
    '\\n',
    '\\u00',
    '\\ud83e',
    '":1,"x',
  ],
  ...['12', '00', '.5', '1}', '0,', '1e', 'true', 'null', 'ue}', '\n  ', '  ', ',\n', '🧭', 'a@b', '-02-'],
  [0xf0, 0x9f],
  [0xa7, 0xad, 0x22],
  [0x61, 0xc3],
  [0xa9, 0x22, 0x7d],
];
