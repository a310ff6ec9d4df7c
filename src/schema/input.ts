import type { StandardJSONSchemaV1 } from '@standard-schema/spec';
import { messageOf, ToolmaskError } from '../errors.js';

export type JsonSchema = boolean | { readonly [keyword: string]: unknown };

/** A JSON Schema, or a schema from a library that can give one, such as Zod. */
export type SchemaInput = JsonSchema | StandardJSONSchemaV1;

/** What `z.toJSONSchema` returns has a hidden `~standard` too, but it is a JSON Schema, perhaps edited since. */
export function isLibrarySchema(value: unknown): value is StandardJSONSchemaV1 {
  const standard = (value as Partial<StandardJSONSchemaV1> | null)?.['~standard'];
  if (!standard) return false;
  return standard.vendor !== 'zod' || '_zod' in (value as object) || Object.keys(value as object).includes('~standard');
}

/** The JSON Schema of what the model must write: for a library's schema, its input, before defaults and transforms. */
export function toJsonSchema(input: SchemaInput): JsonSchema {
  if (!isLibrarySchema(input)) return input;
  const standard = input['~standard'];
  if (!standard.jsonSchema) {
    throw new ToolmaskError(
      'invalid-schema',
      `This ${standard.vendor} schema cannot give a JSON Schema. Use Zod 4.2 or later, or convert it first: z.toJSONSchema() for Zod Mini, toStandardJsonSchema() for Valibot.`,
    );
  }
  try {
    return standard.jsonSchema.input({ target: 'draft-2020-12' });
  } catch (cause) {
    throw new ToolmaskError(
      'invalid-schema',
      `This ${standard.vendor} schema has no JSON form (${messageOf(cause)}). Describe the value with types that JSON has.`,
      { cause },
    );
  }
}
