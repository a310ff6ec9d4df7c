import type { StandardJSONSchemaV1 } from '@standard-schema/spec';
import { messageOf, ToolmaskError } from '../errors.js';

export type JsonSchema = boolean | { readonly [keyword: string]: unknown };

/** A JSON Schema, or a schema from a library that can give one, such as Zod. */
export type SchemaInput = JsonSchema | StandardJSONSchemaV1;

/** The JSON Schema of what the model must write: for a library's schema, its input, before defaults and transforms. */
export function toJsonSchema(input: SchemaInput): JsonSchema {
  const standard = (input as Partial<StandardJSONSchemaV1> | null)?.['~standard'];
  // What `z.toJSONSchema` returns has a hidden `~standard` too, but it is a JSON Schema, perhaps edited since.
  if (!standard || (Object.hasOwn(input as object, '$schema') && !Object.keys(input).includes('~standard')))
    return input as JsonSchema;
  if (!standard.jsonSchema) {
    throw new ToolmaskError(
      'invalid-schema',
      `This ${standard.vendor} schema cannot give a JSON Schema. Use Zod 4.2 or later, wrap a Valibot schema in toStandardJsonSchema(), or pass a JSON Schema.`,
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
