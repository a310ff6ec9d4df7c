import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { corpusPath, NO_CORPUS } from '../../../scripts/corpus.js';
import { compileSchema } from '../../automaton/compile-schema.js';
import { acceptsText } from '../../mask/testing/walk.js';
import { object, STRING, turnOf } from '../testing/turns.js';
import { leanSchema } from './lean-schema.js';
import { prepareSchema } from './prepared-schema.js';

const shown = (input) => prepareSchema(input, 'object').shown;

describe('a pattern', () => {
  test.each([
    ...'email uuid uuidv4 guid hostname ipv4 ipv6 cidrv4 cidrv6 mac e164 hex base64 base64url emoji ulid nanoid'
      .split(' ')
      .map((name) => [name, z[name]()]),
    ...['date', 'datetime', 'duration'].map((name) => [name, z.iso[name]()]),
    ['datetime with an offset', z.iso.datetime({ offset: true })],
  ])("is left out for Zod's %s, given as Zod's or as JSON", (_, schema) => {
    const { pattern, $schema, ...rest } = z.toJSONSchema(schema);
    expect([pattern, $schema, rest.format]).not.toContain(undefined);
    expect(shown(schema)).toEqual(rest);
    expect(shown({ ...rest, pattern })).toEqual(rest);
  });

  test.each([
    ['email', '@acme\\.com$'],
    ['email', '^[^@]+@(?!gmail\\.)'],
    ['date', '^2025-'],
    ['date', '^\\d{4}-\\d\\d-01$'],
    ['date-time', '\\+02:00$'],
    ['date-time', z.toJSONSchema(z.iso.datetime({ precision: 3 })).pattern],
    ['uuid', z.toJSONSchema(z.uuidv7()).pattern],
    ['uri', '^https://'],
    ['ipv4', '^10\\.'],
    ['starts_with', '^inv-'],
    ['constructor', '^a'],
    [undefined, '^\\d{4}-\\d\\d-\\d\\d$'],
  ])('stays where it says more than the format %s: %s', (format, pattern) => {
    expect(shown({ type: 'string', format, pattern }).pattern).toBe(pattern);
  });
});

test("a type's own bounds are left out, and a field's stay", () => {
  const input = z.object({
    a: z.int(),
    b: z.int().min(1),
    c: z.array(z.int32()),
    d: z.float64(),
    e: z.number().min(2 ** 63),
  });
  expect(shown(input).properties).toEqual({
    a: { type: 'integer' },
    b: { type: 'integer', minimum: 1 },
    c: { type: 'array', items: { type: 'integer', minimum: -(2 ** 31), maximum: 2 ** 31 - 1 } },
    d: { type: 'number' },
    e: { type: 'number', minimum: 2 ** 63 },
  });
});

test('fields and values that are named like keywords stay', () => {
  const value = { $schema: 'x', maximum: Number.MAX_SAFE_INTEGER };
  const schema = object({ $schema: STRING, $defs: STRING, pattern: STRING, fixed: { const: value, default: value } });
  expect(shown({ $schema: 'https://json-schema.org/draft/2020-12/schema', ...schema })).toEqual(schema);
});

test('only the definitions that a schema reaches stay, however it refers to them', () => {
  const reached = {
    direct: { type: 'array', items: { $ref: '#/$defs/a~1b%20c' } },
    'a/b c': object({ again: { $ref: '#/$defs/direct' } }, []),
    anchored: { $anchor: 'here', type: 'null' },
    named: { $id: 'https://example.org/named', type: 'null' },
    entered: object({ inner: STRING }),
  };
  const references = ['#/$defs/direct', '#here', 'https://example.org/named', '#/$defs/entered/properties/inner'];
  const body = object(Object.fromEntries(references.map(($ref, index) => [index, { $ref }])));
  const unreached = { idle: { $ref: '#/$defs/idler' }, idler: object({ back: { $ref: '#/$defs/idle' } }) };
  expect(shown({ ...body, $defs: { ...reached, ...unreached }, definitions: { old: STRING } })).toEqual({
    ...body,
    $defs: reached,
  });
});

test('the mask keeps what the prompt leaves out', () => {
  const turn = turnOf('hermes', { f: z.object({ at: z.iso.datetime(), n: z.int() }) });
  const admits = (at, n) =>
    acceptsText(turn.automaton, `<tool_call>{"name": "f", "arguments": {"at": "${at}", "n": ${n}}}</tool_call>`);
  expect(turn.prompt).not.toMatch(/pattern|9007|\$schema/);
  expect(admits('2024-05-01T10:00:00Z', 1)).toBe(true);
  expect(admits('2024-05-01T10:00:00+02:00', 1)).toBe(false);
  expect(admits('2024-05-01T10:00:00Z', 1.5)).toBe(false);
});

test('a real schema that loses definitions still takes its valid instances', { timeout: 60_000 }, ({ skip }) => {
  const path = corpusPath('schemas', 'schemas.jsonl');
  skip(!path, NO_CORPUS);
  const count = ({ $defs, definitions }) => Object.keys({ ...$defs, ...definitions }).length;
  const cases = readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const pruned = cases.filter(({ schema }) => count(schema) > 0 && count(leanSchema(schema)) < count(schema));
  expect(pruned.length).toBeGreaterThan(10);
  for (const { name, schema, tests } of pruned) {
    const { validate } = compileSchema(leanSchema(schema));
    for (const { data } of tests.filter(({ valid }) => valid)) expect(validate(data), name).toEqual([]);
  }
});

test('a schema object that contains itself is refused, with what to write', () => {
  const schema = object({}, []);
  schema.properties.next = schema;
  expect(() => shown(schema)).toThrow(
    expect.objectContaining({ code: 'invalid-schema', message: expect.stringContaining('$ref') }),
  );
});
