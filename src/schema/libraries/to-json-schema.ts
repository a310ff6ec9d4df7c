import type { StandardJSONSchemaV1 } from '@standard-schema/spec';
import { messageOf, ToolmaskError } from '../../errors.js';
import { formatWords, PATTERN_WORDS } from '../format-words.js';
import { PARSED_URL } from '../string-formats.js';
import { valibotOptions } from './valibot.js';
import { zodOptions } from './zod.js';

export type JsonSchema = boolean | { readonly [keyword: string]: unknown };

/** A JSON Schema, or a schema from a library that can give one, such as Zod. */
export type SchemaInput = JsonSchema | StandardJSONSchemaV1;

/** What `z.toJSONSchema` returns has a hidden `~standard` too, but it is a JSON Schema, perhaps edited since. */
export function isLibrarySchema(value: unknown): value is StandardJSONSchemaV1 {
  const standard = (value as Partial<StandardJSONSchemaV1> | null)?.['~standard'];
  if (!standard) return false;
  return standard.vendor !== 'zod' || '_zod' in (value as object) || Object.keys(value as object).includes('~standard');
}

/**
 * The JSON Schema of what the model must write: for a library's schema, its input, before defaults and transforms. The
 * one that is `'shown'` is the library's own. The one that is `'checked'` admits all that the library takes.
 */
export function toJsonSchema(input: SchemaInput, use: 'shown' | 'checked'): JsonSchema {
  if (!isLibrarySchema(input)) return input;
  const { vendor, jsonSchema } = input['~standard'];
  if (!jsonSchema) {
    throw new ToolmaskError(
      'invalid-schema',
      `This ${vendor} schema cannot give a JSON Schema. Use Zod 4.2 or later, or convert it first: z.toJSONSchema() for Zod Mini, toStandardJsonSchema() for Valibot.`,
    );
  }
  const isChecked = use === 'checked';
  try {
    const libraryOptions =
      vendor === 'zod' ? zodOptions(isChecked) : vendor === 'valibot' ? valibotOptions(input, isChecked) : undefined;
    const schema = jsonSchema.input({ target: 'draft-2020-12', libraryOptions });
    return vendor === 'arktype' && isChecked ? withoutFormats(schema) : schema;
  } catch (cause) {
    if (cause instanceof ToolmaskError) throw cause;
    throw new ToolmaskError(
      'invalid-schema',
      `This ${vendor} schema has no JSON form (${messageOf(cause)}). Describe the value with types that JSON has.`,
      { cause },
    );
  }
}

/** ArkType checks a string by the pattern beside its format, or else by parsing it. */
function withoutFormats(schema: JsonSchema): JsonSchema {
  return JSON.parse(JSON.stringify(schema), (_, part) => {
    if (part?.type !== 'string' || typeof part.format !== 'string') return part;
    return {
      ...part,
      format: part.format === 'uri' ? PARSED_URL : undefined,
      [PATTERN_WORDS]: formatWords(part.format),
    };
  });
}
