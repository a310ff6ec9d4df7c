import { expect, test } from 'vitest';
import { compileSchema } from '../../automaton/compile-schema.js';
import { acceptsText } from '../../mask/testing/walk.js';

test.each([
  [{ type: 'int' }, 1, 1.5],
  [{ type: 'float' }, 1.5, '1'],
  [{ type: 'dict' }, { a: 1 }, []],
  [{ type: 'String' }, 'a', 1],
  [{ type: ['list', 'None'] }, null, {}],
  [{ type: 'Optional[str]' }, null, 1],
  [{ type: 'string | number' }, 1, null],
  [{ type: 'any', not: { type: 'bool' } }, [1], true],
  [{ type: 'OBJECT', properties: [], required: {} }, {}, 1],
  [{ properties: { a: 'string', b: [] }, required: 'a' }, { a: '', b: 1 }, { a: 1 }],
  [{ minimum: '1', maximum: Infinity }, 1, 0],
  [{ additionalProperties: 'false' }, {}, { a: 1 }],
  [{ type: 'string', enum: ['a'], nullable: true }, null, 'b'],
  [{ $ref: '#/$defs/a', nullable: true, $defs: { a: { type: 'string' } } }, null, 1],
])('%j has its plain meaning', (schema, good, bad) => {
  const { automaton, report, validate } = compileSchema(schema);
  expect(report).toEqual([]);
  expect([good, bad].map((value) => acceptsText(automaton, JSON.stringify(value)))).toEqual([true, false]);
  expect([good, bad].map((value) => validate(value).length === 0)).toEqual([true, false]);
});

test.each([
  ['maxlength', { type: 'string', maxlength: 3 }],
  ['requird', { requird: ['a'] }],
  ['min_items', { min_items: 1 }],
  ['max', { max: 3 }],
  ['ref', { ref: '#' }],
  ['format', { type: 'string', format: 'datetime' }],
  ['maxLength', { type: 'array', maxLength: 3 }],
  ['city', { type: 'object', city: { type: 'string' } }],
  ['sku', { sku: 'a' }],
  ['required', { properties: { name: {} }, required: ['nmae'] }],
  ['maxLength', { $ref: '#/definitions/any', maxLength: 3 }],
])('%s in %j is reported as checked by nothing', (keyword, a) => {
  const schema = { $schema: 'http://json-schema.org/draft-07/schema#', properties: { a }, definitions: { any: {} } };
  expect(compileSchema(schema).report).toEqual([{ pointer: '/properties/a', keyword, unchecked: true }]);
});

test('a required key may be declared in another part of the schema', () => {
  const allOf = [{ properties: { a: {} } }, { properties: { b: {} }, required: ['a', 'b'] }];
  expect(compileSchema({ allOf }).report).toEqual([]);
});

test('annotations are not reported', () => {
  const names = '$id $comment title description example examples deprecated readOnly enumNames x-max name unit'.split(
    ' ',
  );
  const schema = { ...Object.fromEntries(names.map((name) => [name, 'a'])), default: { type: 'string' } };
  expect(compileSchema(schema).report).toEqual([]);
});

const INPUT = { type: 'object', properties: {} };

test.each([
  ['function', { type: 'function', function: { name: 'f', parameters: INPUT } }],
  ['parameters', { name: 'f', description: 'Does it.', parameters: INPUT }],
  ['input_schema', { name: 'f', input_schema: INPUT }],
  ['inputSchema', { name: 'f', inputSchema: INPUT }],
  ['schema', { name: 'f', strict: true, schema: INPUT }],
  ['input', { description: 'Does it.', input: INPUT }],
])('a definition that holds its schema under %s is refused', (field, definition) => {
  expect(() => compileSchema(definition)).toThrow(
    expect.objectContaining({ code: 'invalid-schema', message: expect.stringContaining(`"${field}"`) }),
  );
});

test('an unknown option is refused, with the nearest right one', () => {
  expect(() => compileSchema({}, { undeclaredKey: 'forbid' })).toThrow(
    expect.objectContaining({ code: 'invalid-option', message: expect.stringContaining('`undeclaredKeys`?') }),
  );
});
