import { LIMITS } from '../../limits.js';
import { isObject, type JsonObject } from '../json.js';
import { isLibrarySchema } from '../libraries/to-json-schema.js';
import type { ReportEntry } from '../normal-form/normal-form.js';
import { branchesOf, type Schema, schemaError } from '../schema.js';
import { intendedSchema, isKeyword, misspells, wrappedSchemaField } from './common-mistakes.js';
import { KeywordReader } from './keywords.js';
import { References } from './references.js';

const OLD_DRAFT = /json-schema\.org\/draft-0[3-7]\//;

/** Checks a schema document and reads the parts that its root reaches. `unchecked` lists what has no effect in them. */
export function readSchema(document: unknown): { schema: Schema; unchecked: ReportEntry[] } {
  const field = isObject(document) && wrappedSchemaField(document);
  if (field)
    throw schemaError(
      'invalid-schema',
      '',
      `is a whole definition, not a JSON Schema. Pass the schema that its "${field}" holds.`,
    );
  const unchecked: ReportEntry[] = [];
  const refHidesSiblings = isObject(document) && OLD_DRAFT.test(String(document.$schema));
  const known = new Map<unknown, Schema>();
  const queue: { raw: JsonObject; schema: Schema; depth: number }[] = [];
  let references: References | undefined;
  let count = 0;

  function subschema(written: unknown, pointer: string, depth: number): Schema {
    const value = pointer === '' ? written : intendedSchema(written);
    const seen = known.get(value);
    if (seen) return seen;
    if (++count > LIMITS.subschemas)
      throw schemaError(
        'limit-exceeded',
        pointer,
        `comes after ${LIMITS.subschemas} other subschemas. Make the schema smaller.`,
      );
    if (depth > LIMITS.schemaDepth)
      throw schemaError(
        'limit-exceeded',
        pointer,
        `is nested over ${LIMITS.schemaDepth} deep. Flatten it, or use $ref.`,
      );
    const schema: Schema = { id: count, pointer };
    if (typeof value === 'boolean') return value ? schema : { ...schema, never: true };
    // A promise or a map has no keywords, so it would admit anything.
    if (!isObject(value) || Symbol.toStringTag in value || (pointer !== '' && isLibrarySchema(value))) {
      throw schemaError('invalid-schema', pointer, 'is not a JSON Schema. Give a plain object, true or false.');
    }
    known.set(value, schema);
    queue.push({ raw: value, schema, depth });
    return schema;
  }

  function target(raw: JsonObject, { pointer }: Schema, keyword: '$ref' | '$dynamicRef' | '$recursiveRef'): Schema {
    const reference = raw[keyword];
    if (typeof reference !== 'string')
      throw schemaError('invalid-schema', pointer, `has a wrong "${keyword}". It must be a string.`);
    references ??= new References(document, refHidesSiblings);
    const from = { value: raw, pointer };
    const to = keyword === '$ref' ? references.resolve(reference, from) : references.resolveDynamic(reference, from);
    if (keyword === '$recursiveRef' && to.pointer !== '')
      throw schemaError('invalid-schema', pointer, 'has a $recursiveRef inside an embedded schema. Use $ref.');
    return subschema(to.value, to.pointer, 0);
  }

  const root = subschema(document, '', 0);
  for (const { raw, schema, depth } of queue) {
    const reader = new KeywordReader(raw, schema, (value, pointer) => subschema(value, pointer, depth + 1));
    const isHidden = refHidesSiblings && raw.$ref;
    if (!isHidden) reader.read();
    const ignored = isHidden
      ? Object.keys(raw).filter((key) => isKeyword(key) && !/^(\$ref|type|nullable)$/.test(key))
      : reader.unchecked;
    for (const keyword of ignored) unchecked.push({ pointer: schema.pointer, keyword, unchecked: true });
    for (const keyword of ['$ref', '$dynamicRef', '$recursiveRef'] as const) {
      if (raw[keyword] != null) schema.allOf = [target(raw, schema, keyword), ...(schema.allOf ?? [])];
    }
    if (raw.nullable === true && (schema.enum || schema.const || schema.allOf || schema.anyOf || schema.oneOf))
      admitNull(schema, () => ++count);
  }
  const heights = new Map<Schema, number>();
  for (const { schema } of queue) measureChain(schema, heights, 0);
  unchecked.push(...misspeltRequirements(queue.map(({ schema }) => schema)));
  return { schema: root, unchecked };
}

/** A required key that no part of the document declares, beside a property that is spelt nearly alike, is a slip. */
function misspeltRequirements(schemas: readonly Schema[]): ReportEntry[] {
  const declared = new Set(schemas.flatMap(({ properties }) => [...(properties?.keys() ?? [])]));
  return schemas
    .filter(({ required, properties }) =>
      required?.some((name) => !declared.has(name) && misspells(name, properties?.keys())),
    )
    .map(({ pointer }) => ({ pointer, keyword: 'required', unchecked: true }));
}

/** OpenAPI's authors write `nullable` beside an `enum` or a reference too, which would otherwise still rule null out. */
function admitNull(schema: Schema, newId: () => number): void {
  const { id: _, pointer, ...keywords } = schema;
  for (const keyword of Object.keys(keywords)) Reflect.deleteProperty(schema, keyword);
  schema.anyOf = [
    { ...keywords, id: newId(), pointer },
    { id: newId(), pointer, type: ['null'] },
  ];
}

const MEASURING = -1;

/** The longest chain of subschemas that apply to the same value. A cycle among them would never be done checking it. */
function measureChain(schema: Schema, heights: Map<Schema, number>, depth: number): number {
  let height = heights.get(schema);
  if (height === MEASURING) {
    throw schemaError(
      'invalid-schema',
      schema.pointer,
      'refers back to itself without describing a value in between. Put the reference under properties or items.',
    );
  }
  if (depth + (height ?? 0) > LIMITS.schemaDepth) {
    throw schemaError(
      'limit-exceeded',
      schema.pointer,
      `is in a chain of over ${LIMITS.schemaDepth} references and combinations. Shorten it.`,
    );
  }
  if (height !== undefined) return height;
  const parts = [...(schema.allOf ?? []), ...branchesOf(schema), ...(schema.not ? [schema.not] : [])];
  if (parts.length === 0) return 0;
  heights.set(schema, MEASURING);
  height = 1 + parts.reduce((most, part) => Math.max(most, measureChain(part, heights, depth + 1)), 0);
  heights.set(schema, height);
  return height;
}
