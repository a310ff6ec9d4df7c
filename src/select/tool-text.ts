import { mapSubschemas } from '../plan/prompt/plain-schema.js';
import { leanSchema } from '../plan/tools/lean-schema.js';
import { spaced } from '../plan/tools/name-words.js';
import type { Tool } from '../plan/tools/tool.js';
import { isObject, type JsonObject } from '../schema/json.js';
import { toJsonSchema } from '../schema/libraries/to-json-schema.js';

/** What a tool is found by. */
export interface ToolText {
  readonly id: string;
  /** The name, as words. */
  readonly name: string;
  readonly description: string;
  readonly examples: readonly string[];
  /** The names, descriptions and choices of its input's fields, at any depth. */
  readonly fields: string;
}

export function toolText(name: string, { description = '', examples = [], input = true }: Tool): ToolText {
  const root = toJsonSchema(input, 'shown');
  const schemas = new Set<JsonObject>(isObject(root) ? [leanSchema(root)] : []);
  const texts: unknown[] = [];
  for (const schema of schemas) {
    const names = isObject(schema.properties) ? Object.keys(schema.properties) : [];
    texts.push(names, schema.description, schema.enum, schema.const);
    mapSubschemas(schema, (subschema) => schemas.add(subschema));
  }
  const fields = texts.flat().filter((text) => typeof text === 'string');
  return { id: name, name: spaced(name), description, examples, fields: fields.join(' ') };
}
