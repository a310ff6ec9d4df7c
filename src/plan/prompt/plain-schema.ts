import { describeSpelling, MAY_BE_NULL } from '../../formats/write/instructions.js';
import { isObject, type JsonObject } from '../../schema/json.js';

const NAMED_SUBSCHEMAS = /^(properties|patternProperties|dependentSchemas|dependencies|\$defs|definitions)$/;
const SUBSCHEMAS =
  /^(items|contains|not|if|then|else|propertyNames|(any|one|all)Of|(prefix|additional|unevaluated)[IP]\w+)$/;

export const mapEntries = (
  object: JsonObject,
  change: (key: string, value: unknown) => [key: string, value: unknown],
): JsonObject => Object.fromEntries(Object.entries(object).map(([key, value]) => change(key, value)));

/** A copy of a schema in which each of its own subschemas is changed. */
export function mapSubschemas(schema: JsonObject, change: (sub: JsonObject, keyword: string) => unknown): JsonObject {
  return mapEntries(schema, (keyword, value) => {
    const visit = (sub: unknown): unknown =>
      Array.isArray(sub) ? sub.map(visit) : isObject(sub) ? change(sub, keyword) : sub;
    if (SUBSCHEMAS.test(keyword)) return [keyword, visit(value)];
    const isNamed = NAMED_SUBSCHEMAS.test(keyword) && isObject(value);
    return [keyword, isNamed ? mapEntries(value, (name, sub) => [name, visit(sub)]) : value];
  });
}

/** References can double a schema at each level, so only this many are written out. */
const MOST_REFERENCES = 256;

/** Where a schema and the one that it wraps both have one of these, nothing is lost by merging them. */
const MERGEABLE = ['description', 'title', 'default', 'type', 'nullable'];

/**
 * The same schema in the few keywords that every template knows: references written out, `nullable` for a union with
 * null, `enum` for constants, and words for formats. It is undefined if the references do not end.
 */
export function plainSchema(root: JsonObject): JsonObject | undefined {
  let references = 0;

  function simplify({ $defs: _, definitions: __, ...given }: JsonObject, enclosing: readonly unknown[]): JsonObject {
    const { $ref, ...rest } = mapSubschemas(given, (sub) => simplify(sub, enclosing));
    if (typeof $ref !== 'string') return withoutUnions(tellingOfNull(tellingOfSpelling(rest)));
    const target = resolve($ref, root);
    references += isObject(target) && !enclosing.includes(target) ? 1 : Infinity;
    if (references > MOST_REFERENCES) return rest;
    const inner = simplify(target as JsonObject, [...enclosing, target]);
    return merge(tellingOfSpelling(rest), inner) ?? { allOf: [rest, inner] };
  }

  const schema = simplify(root, [root]);
  return references > MOST_REFERENCES ? undefined : schema;
}

/**
 * Says in words that a required field may be null. Not every template prints `nullable`, and a model would make a value
 * up.
 */
function tellingOfNull(schema: JsonObject): JsonObject {
  const { properties, required } = schema;
  if (!isObject(properties) || !Array.isArray(required)) return schema;
  const told = mapEntries(properties, (name, field) => {
    const mayBeNull = isObject(field) && field.nullable && required.includes(name);
    return [name, mayBeNull ? { ...field, description: joinDescriptions(field.description, MAY_BE_NULL) } : field];
  });
  return { ...schema, properties: told };
}

/**
 * Says a string's format and pattern in words. A model that is not told starts on another spelling, which the mask
 * bends.
 */
function tellingOfSpelling({ format, pattern, ...schema }: JsonObject): JsonObject {
  if (!format && !pattern) return schema;
  return { ...schema, description: joinDescriptions(schema.description, describeSpelling(format, pattern)) };
}

function resolve(reference: string, root: JsonObject): unknown {
  const [start, ...steps] = reference.split('/');
  const follow = (owner: unknown, step: string) => (owner as JsonObject | undefined)?.[step];
  return start === '#' ? steps.reduce(follow, root) : undefined;
}

function merge(outer: JsonObject, inner: JsonObject): JsonObject | undefined {
  if (Object.keys(outer).some((keyword) => keyword in inner && !MERGEABLE.includes(keyword))) return undefined;
  const description = joinDescriptions(outer.description, inner.description);
  return { ...inner, ...outer, ...(description && { description }) };
}

export const joinDescriptions = (...texts: unknown[]): string => [...new Set(texts.filter(Boolean))].join(' ');

const isChoice = (schema: JsonObject): boolean =>
  Array.isArray(schema.enum) && Object.keys(schema).every((keyword) => keyword === 'enum' || keyword === 'type');

function withoutUnions(schema: JsonObject): JsonObject {
  for (const keyword of ['anyOf', 'oneOf', 'allOf']) {
    const { [keyword]: all, ...rest } = schema;
    if (!Array.isArray(all) || !all.every(isObject)) continue;
    const branches = all.filter((branch) => branch.type !== 'null' || branch.description);
    const areChoices = keyword !== 'allOf' && branches.length > 1 && branches.every(isChoice);
    const only = areChoices
      ? { enum: branches.flatMap((branch) => branch.enum) }
      : branches.length === 1 && branches[0];
    const merged = only && merge(branches.length < all.length ? { ...rest, nullable: true } : rest, only);
    if (merged) return withoutUnions(merged);
  }
  const { const: constant, ...plain } = schema as Record<string, unknown>;
  if (constant !== undefined) plain.enum = [constant];
  if (Array.isArray(plain.type) && plain.type.length === 2 && plain.type.includes('null')) {
    Object.assign(plain, { type: plain.type.find((type) => type !== 'null'), nullable: true });
  }
  if (Array.isArray(plain.enum)) {
    const choices = plain.enum.filter((choice) => choice !== null);
    if (choices.length > 0 && choices.length < plain.enum.length)
      Object.assign(plain, { enum: choices, nullable: true });
    if (choices.length > 0 && choices.every((choice) => typeof choice === 'string')) plain.type = 'string';
  }
  return plain;
}
