/** The members of `fields({ … })` that are schemas, and the one JSON Schema of all members. */
import type { StandardSchemaV1 } from '@standard-schema/spec';
import { validateWithLibrary } from '../run/generate/validate-with-library.js';
import { isObject } from '../schema/json.js';
import {
  isLibrarySchema,
  type JsonSchema,
  type SchemaInput,
  toJsonSchema,
} from '../schema/libraries/to-json-schema.js';
import type { NamedField } from './field.js';

export type Member = { readonly name: string } & ({ field: NamedField } | { field?: undefined; schema: SchemaInput });

const WORDS = { type: ['string', 'number', 'null'] };

export function schemaOf(members: readonly Member[], use: 'shown' | 'checked'): JsonSchema {
  const properties = members.map((member) => [
    member.name,
    member.field ? fieldSchema(member.field, use) : nested(toJsonSchema(member.schema, use), member.name),
  ]);
  // No field is shown as required, since a model that lacks one would then make it up, or make no call.
  const required = members.flatMap((member) => (member.field || isOptional(member.schema) ? [] : member.name));
  return { type: 'object', properties: Object.fromEntries(properties), ...(required.length > 0 && { required }) };
}

function fieldSchema({ description, hint, many }: NamedField, use: 'shown' | 'checked'): JsonSchema {
  if (use === 'checked') return many ? { type: [...WORDS.type, 'array'], items: WORDS } : WORDS;
  const text = [description?.replace(/[\p{L}\p{N}]$/u, '$&.'), hint].filter(Boolean).join(' ');
  return {
    ...(many ? { type: 'array', items: { type: 'string' } } : { type: 'string' }),
    ...(text && { description: text }),
  };
}

/** A schema whose references start at its own root needs an id of its own once it stands inside another. */
function nested(schema: JsonSchema, name: string): JsonSchema {
  if (!isObject(schema)) return schema;
  const { $schema: _, ...rest } = schema;
  return JSON.stringify(rest).includes('"$ref":') ? { $id: `urn:member:${encodeURIComponent(name)}`, ...rest } : rest;
}

/** A library's schema is optional if it takes `undefined`, and a JSON Schema if it has a default. */
function isOptional(schema: SchemaInput): boolean {
  if (!isLibrarySchema(schema)) return isObject(schema) && 'default' in schema;
  const result = (schema['~standard'] as Partial<StandardSchemaV1.Props>).validate?.(undefined);
  return result !== undefined && !(result instanceof Promise) && !result.issues;
}

/** Gives each schema's library its member, for refinements, defaults and transforms. Fields are left out. */
export async function validateMembers(
  members: readonly Member[],
  input: Readonly<Record<string, unknown>>,
): Promise<StandardSchemaV1.Result<Record<string, unknown>>> {
  const entries: [string, unknown][] = [];
  for (const member of members) {
    if (member.field) continue;
    const { name, schema } = member;
    const fallback = isObject(schema) && !isLibrarySchema(schema) ? schema.default : undefined;
    const checked = await validateWithLibrary(schema, Object.hasOwn(input, name) ? input[name] : fallback);
    if (checked.error) return { issues: [{ message: checked.error.message, path: [name] }] };
    if (checked.value !== undefined) entries.push([name, checked.value]);
  }
  return { value: Object.fromEntries(entries) };
}
