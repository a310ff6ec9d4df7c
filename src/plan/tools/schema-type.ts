import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';

/** The type of what a schema gives: a schema library's output, or the values that a JSON Schema literal describes. */
export type SchemaOutput<Schema> = Schema extends StandardSchemaV1
  ? StandardSchemaV1.InferOutput<Schema>
  : Schema extends StandardJSONSchemaV1
    ? StandardJSONSchemaV1.InferOutput<Schema>
    : Described<Schema>;

/** The type of what the model writes for a schema, before defaults and transforms. */
export type SchemaRaw<Schema> = Schema extends StandardJSONSchemaV1
  ? StandardJSONSchemaV1.InferInput<Schema>
  : Described<Schema>;

/** What cannot be told from the literal, such as a `$ref`, is `unknown`. */
type Described<Schema> = Schema extends { const: infer Value }
  ? Value
  : Schema extends { enum: readonly (infer Value)[] }
    ? Value
    : (ByType<Schema> & ByBranch<Schema> & ByAllOf<Schema>) | (Schema extends { nullable: true } ? null : never);

type ByType<Schema> = Schema extends { type: infer Type }
  ? OfType<Type extends readonly (infer One)[] ? One : Type, Schema>
  : Schema extends { properties: object }
    ? ObjectOf<Schema>
    : unknown;

type ByBranch<Schema> = Schema extends { anyOf: readonly (infer Branch)[] } | { oneOf: readonly (infer Branch)[] }
  ? Described<Branch>
  : unknown;

type ByAllOf<Schema> = Schema extends { allOf: readonly [infer First, ...infer Rest] }
  ? Described<First> & ByAllOf<{ allOf: Rest }>
  : unknown;

interface Scalars {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

type OfType<Type, Schema> = Type extends keyof Scalars
  ? Scalars[Type]
  : Type extends 'array'
    ? Schema extends { items: infer Items; prefixItems?: undefined }
      ? Described<Items>[]
      : unknown[]
    : Type extends 'object'
      ? ObjectOf<Schema>
      : unknown;

/** A `required` that is only known to be a `string[]` makes no key certain. */
type RequiredKeys<Schema> = Schema extends { required: readonly (infer Key)[] }
  ? string extends Key
    ? never
    : Key
  : never;

type ObjectOf<Schema> = Schema extends { properties: infer Properties }
  ? Flatten<
      { -readonly [Key in keyof Properties & RequiredKeys<Schema>]: Described<Properties[Key]> } & {
        -readonly [Key in Exclude<keyof Properties, RequiredKeys<Schema>>]?: Described<Properties[Key]>;
      }
    >
  : Record<string, Schema extends { additionalProperties: infer Values } ? Described<Values> : unknown>;

type Flatten<Members> = { [Key in keyof Members]: Members[Key] } & {};
