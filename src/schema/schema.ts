import { type ErrorCode, ToolmaskError } from '../errors.js';
import type { JsonType } from './json.js';
import type { Pattern } from './pattern/pattern.js';
import type { StringFormat } from './string-formats.js';

/**
 * A keyword of the library's own. Beside an `enum`, or a union of them, it says that the values are candidates which the
 * model has not been shown. It cannot be blamed for writing another, so it gets the likeliest of them and no refusal.
 */
export const CANDIDATES = 'x-toolmask-candidates';

/** A subschema of any draft, checked and put in 2020-12's terms, with its references resolved. */
export interface Schema {
  /** It is unique within its document. */
  readonly id: number;
  /** A JSON Pointer to it, for errors and reports. */
  readonly pointer: string;
  /** Set for the schema `false`, which no value fits. */
  never?: true;
  type?: readonly (JsonType | 'integer')[];
  /** The listed values, each under its canonical text. */
  enum?: ReadonlyMap<string, unknown>;
  const?: ReadonlyMap<string, unknown>;
  /** Set by the keyword `CANDIDATES`. */
  hasCandidates?: true;

  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;

  minLength?: number;
  maxLength?: number;
  pattern?: Pattern;
  /** Set by the keyword `PATTERN_WORDS`. */
  patternWords?: string;
  format?: StringFormat;

  prefixItems?: readonly Schema[];
  items?: Schema;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  contains?: Schema;
  minContains?: number;
  maxContains?: number;
  unevaluatedItems?: Schema;

  properties?: ReadonlyMap<string, Schema>;
  patternProperties?: readonly (readonly [Pattern, Schema])[];
  additionalProperties?: Schema;
  propertyNames?: Schema;
  required?: readonly string[];
  minProperties?: number;
  maxProperties?: number;
  dependentRequired?: ReadonlyMap<string, readonly string[]>;
  dependentSchemas?: ReadonlyMap<string, Schema>;
  unevaluatedProperties?: Schema;

  /** This also holds the targets of `$ref` and `$dynamicRef`. */
  allOf?: readonly Schema[];
  anyOf?: readonly Schema[];
  oneOf?: readonly Schema[];
  not?: Schema;
  if?: Schema;
  then?: Schema;
  else?: Schema;
}

/** The subschemas that apply to the same value only on some condition. */
export function branchesOf(schema: Schema): Schema[] {
  const { anyOf = [], oneOf = [], dependentSchemas } = schema;
  const conditional = schema.if ? [schema.if, schema.then, schema.else].filter((part) => part !== undefined) : [];
  return [...anyOf, ...oneOf, ...conditional, ...(dependentSchemas?.values() ?? [])];
}

/** The schemas, and all that apply together with them. Each comes once. */
export function conjunctsOf(schemas: Iterable<Schema>): Set<Schema> {
  const all = new Set(schemas);
  for (const { allOf } of all) if (allOf) for (const part of allOf) all.add(part);
  return all;
}

/** The subschemas that a key's value must fit. */
export function schemasForKey({ properties, patternProperties, additionalProperties }: Schema, key: string): Schema[] {
  const declared = properties?.get(key);
  const found = declared ? [declared] : [];
  for (const [pattern, schema] of patternProperties ?? []) if (pattern.test(key)) found.push(schema);
  return found.length === 0 && additionalProperties ? [additionalProperties] : found;
}

export function schemaError(code: ErrorCode, pointer: string, problem: string): ToolmaskError {
  return new ToolmaskError(code, `The schema at ${pointer ? `"${pointer}"` : 'the root'} ${problem}`, { pointer });
}
