/** Merges the keywords of one schema that do not branch into one draft. */
import { typeOf } from '../json.js';
import { intersect } from '../language/operations.js';
import type { ReportEntry } from '../normal-form/normal-form.js';
import { nextDouble } from '../numbers.js';
import type { BoundedText } from '../pattern/pattern.js';
import { branchesOf, conjunctsOf, type Schema, schemasForKey } from '../schema.js';
import { ALWAYS, ANYTHING, type Conjunction, type Conjunctions, NOTHING } from './conjunctions.js';
import {
  type ArrayDraft,
  type DraftShape,
  itemAt,
  type LiteralDraft,
  literalDraft,
  loosen,
  type NumberDraft,
  type ObjectDraft,
  reportEntry,
  type StringDraft,
  within,
} from './draft-shapes.js';

export type NonLiteralDraft = Exclude<DraftShape, LiteralDraft>;

export function narrow(draft: NonLiteralDraft, schema: Schema, conjunctions: Conjunctions): DraftShape[] {
  const { type } = schema;
  if (schema.never || (type && !type.includes(draft.kind) && !(draft.kind === 'number' && type.includes('integer'))))
    return [];
  const values = schema.const ?? schema.enum;
  if (values) return [...values.values()].filter((value) => typeOf(value) === draft.kind).map(literalDraft);
  const sourced = { ...draft, sources: [...draft.sources, schema] };
  switch (sourced.kind) {
    case 'number':
      return [narrowNumber(sourced, schema)];
    case 'string':
      return [narrowString(sourced, schema)];
    case 'array':
      return [narrowArray(sourced, schema, conjunctions)];
    case 'object':
      return [narrowObject(sourced, schema, conjunctions)];
  }
}

/** The schema's bounds on a number, made inclusive. */
export function numberBounds({
  minimum = -Infinity,
  maximum = Infinity,
  exclusiveMinimum,
  exclusiveMaximum,
}: Schema): [min: number, max: number] {
  return [
    exclusiveMinimum === undefined ? minimum : Math.max(minimum, nextDouble(exclusiveMinimum, 1)),
    exclusiveMaximum === undefined ? maximum : Math.min(maximum, nextDouble(exclusiveMaximum, -1)),
  ];
}

/** What a number must be a multiple of. */
export function stepsOf({ type, multipleOf }: Schema): number[] {
  return [...(type && !type.includes('number') ? [1] : []), ...(multipleOf ? [multipleOf] : [])];
}

function narrowNumber(draft: NumberDraft, schema: Schema): NumberDraft {
  return { ...within(draft, ...numberBounds(schema)), steps: [...new Set([...draft.steps, ...stepsOf(schema)])] };
}

function narrowString(draft: StringDraft, schema: Schema): StringDraft {
  const { pattern, format } = schema;
  let narrowed = within(draft, schema.minLength, schema.maxLength);
  if (format) narrowed = matching(narrowed, format.bounded, reportEntry(schema, 'format'));
  if (format?.isLoose) narrowed = loosen(narrowed, reportEntry(schema, 'format'));
  return pattern ? matching(narrowed, pattern.bounded, reportEntry(schema, 'pattern')) : narrowed;
}

function matching(draft: StringDraft, text: BoundedText | undefined, blame: ReportEntry): StringDraft {
  const language = text && intersect(draft.language, text.language);
  if (!text || !language) return loosen(draft, blame);
  return {
    ...within(draft, text.min, text.max),
    language,
    sources: text.min > 0 ? [...draft.sources, blame] : draft.sources,
  };
}

function narrowArray(draft: ArrayDraft, schema: Schema, conjunctions: Conjunctions): ArrayDraft {
  const { contains, minContains = 1, maxContains, unevaluatedItems } = schema;
  let narrowed = withItems(
    within(draft, schema.minItems, schema.maxItems),
    schema.prefixItems ?? [],
    schema.items,
    conjunctions,
  );
  if (schema.uniqueItems) narrowed = { ...narrowed, unique: true };
  if (contains && minContains > 0) {
    const needed = {
      match: conjunctions.and(ANYTHING, [contains]),
      min: minContains,
      blame: reportEntry(schema, 'contains'),
    };
    narrowed = { ...within(narrowed, minContains), contains: [...narrowed.contains, needed] };
  }
  if (contains && maxContains !== undefined) narrowed = loosen(narrowed, reportEntry(schema, 'maxContains'));
  if (!unevaluatedItems) return narrowed;

  const parts = [...conjunctsOf([schema])];
  if (parts.some((part) => part.items || (part !== schema && part.unevaluatedItems))) return narrowed;
  if (parts.some((part) => part.contains || branchesOf(part).length > 0))
    return loosen(narrowed, reportEntry(schema, 'unevaluatedItems'));
  const evaluated = parts.reduce((most, part) => Math.max(most, part.prefixItems?.length ?? 0), 0);
  return withItems(narrowed, Array(evaluated).fill(ALWAYS), unevaluatedItems, conjunctions);
}

function withItems(
  draft: ArrayDraft,
  prefix: readonly Schema[],
  rest: Schema | undefined,
  conjunctions: Conjunctions,
): ArrayDraft {
  const and = (base: Conjunction, schema: Schema | undefined): Conjunction =>
    conjunctions.and(base, schema ? [schema] : []);
  return {
    ...draft,
    prefix: Array.from({ length: Math.max(draft.prefix.length, prefix.length) }, (_, index) =>
      and(itemAt(draft, index), prefix[index] ?? rest),
    ),
    items: and(draft.items, rest),
  };
}

/** All that applies to the value of a key, whether or not some keyword mentions it. */
export function valueFor(draft: ObjectDraft, name: string, conjunctions: Conjunctions): Conjunction {
  const known = draft.properties.get(name) ?? (draft.closed ? NOTHING : undefined);
  return known ?? draft.rules.reduce((value, rule) => conjunctions.and(value, schemasForKey(rule, name)), ANYTHING);
}

function narrowObject(draft: ObjectDraft, schema: Schema, conjunctions: Conjunctions): ObjectDraft {
  const { required, propertyNames, dependentRequired, unevaluatedProperties } = schema;
  let narrowed = withKeys(within(draft, schema.minProperties, schema.maxProperties), schema, conjunctions);
  if (required) narrowed = { ...narrowed, required: new Set([...draft.required, ...required]) };
  if (propertyNames) narrowed = { ...narrowed, names: conjunctions.and(draft.names, [propertyNames]) };
  if (dependentRequired) {
    const needs = new Map(draft.needs);
    for (const [name, others] of dependentRequired) needs.set(name, [...(needs.get(name) ?? []), ...others]);
    narrowed = { ...narrowed, needs };
  }
  if (!unevaluatedProperties) return narrowed;

  const parts = [...conjunctsOf([schema])];
  if (parts.some((part) => part.additionalProperties || (part !== schema && part.unevaluatedProperties)))
    return narrowed;
  if (parts.some((part) => branchesOf(part).length > 0))
    return loosen(narrowed, reportEntry(schema, 'unevaluatedProperties'));
  const asAdditional: Schema = {
    id: schema.id,
    pointer: schema.pointer,
    properties: new Map(parts.flatMap((part) => Array.from(part.properties?.keys() ?? [], (name) => [name, ALWAYS]))),
    patternProperties: parts.flatMap(
      (part) => part.patternProperties?.map(([pattern]) => [pattern, ALWAYS] as const) ?? [],
    ),
    additionalProperties: unevaluatedProperties,
  };
  return withKeys(narrowed, asAdditional, conjunctions);
}

function withKeys(draft: ObjectDraft, schema: Schema, conjunctions: Conjunctions): ObjectDraft {
  const isRule = schema.additionalProperties !== undefined || schema.patternProperties !== undefined;
  if (!isRule && !schema.properties) return draft;
  const properties = new Map(draft.properties);
  const merge = (name: string): unknown =>
    properties.set(name, conjunctions.and(valueFor(draft, name, conjunctions), schemasForKey(schema, name)));
  if (isRule) for (const name of draft.properties.keys()) merge(name);
  for (const name of schema.properties?.keys() ?? []) merge(name);
  return { ...draft, properties, rules: isRule ? [...draft.rules, schema] : draft.rules };
}
