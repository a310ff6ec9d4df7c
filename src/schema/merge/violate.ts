/** The ways in which a draft's values can break the keywords of one schema that do not branch. */
import { typeOf } from '../json.js';
import { allBut, complement, intersect } from '../language/operations.js';
import { isMultiple, nextDouble } from '../numbers.js';
import type { BoundedText } from '../pattern/pattern.js';
import { type Schema, schemasForKey } from '../schema.js';
import { ANYTHING, type Conjunctions, type Exclusion, NOTHING } from './conjunctions.js';
import {
  type ArrayDraft,
  itemAt,
  type NumberDraft,
  type ObjectDraft,
  requiring,
  type StringDraft,
  takesOtherKeys,
  within,
  withProperty,
} from './draft-shapes.js';
import { type NonLiteralDraft, numberBounds, stepsOf, valueFor } from './narrow.js';

/** Stands for a way to break a keyword that no draft can describe. */
export const INEXACT = 'inexact';
type Way = NonLiteralDraft | typeof INEXACT;

/** Lists the parts of a draft that break some keyword. The draft must be of a type that the schema takes. */
export function violate(draft: NonLiteralDraft, exclusion: Exclusion, conjunctions: Conjunctions): Way[] {
  const { schema } = exclusion;
  const unlisted = [schema.enum, schema.const].flatMap((values) => {
    return values
      ? outside(
          draft,
          [...values.values()].filter((value) => typeOf(value) === draft.kind),
        )
      : [];
  });
  switch (draft.kind) {
    case 'number':
      return [...unlisted, ...violateNumber(draft, schema)];
    case 'string':
      return [...unlisted, ...violateString(draft, schema)];
    case 'array':
      return [...unlisted, ...violateArray(draft, exclusion, conjunctions)];
    case 'object':
      return [...unlisted, ...violateObject(draft, exclusion, conjunctions)];
  }
}

/** The parts of a draft that are none of these values. */
function outside(draft: NonLiteralDraft, values: unknown[]): Way[] {
  if (draft.kind === 'string') {
    const language = intersect(draft.language, allBut(values as string[]));
    return [language ? { ...draft, language } : INEXACT];
  }
  if (draft.kind !== 'number') return [INEXACT];
  const cuts = (values as number[]).toSorted((a, b) => a - b);
  return [undefined, ...cuts].map((below, index) =>
    within(
      draft,
      below === undefined ? undefined : nextDouble(below, 1),
      index < cuts.length ? nextDouble(cuts[index], -1) : undefined,
    ),
  );
}

/** The parts of a draft that have too few characters or members, or too many. */
function miscounted<Kind extends NonLiteralDraft>(draft: Kind, min = 0, max = Infinity): Kind[] {
  return [...(min > 0 ? [within(draft, 0, min - 1)] : []), ...(max < Infinity ? [within(draft, max + 1)] : [])];
}

function violateNumber(draft: NumberDraft, schema: Schema): Way[] {
  const [min, max] = numberBounds(schema);
  const ways: Way[] = [];
  if (min > -Infinity) ways.push(within(draft, undefined, nextDouble(min, -1)));
  if (max < Infinity) ways.push(within(draft, nextDouble(max, 1)));
  if (!stepsOf(schema).every((step) => draft.steps.some((own) => isMultiple(own, step)))) ways.push(INEXACT);
  return ways;
}

function violateString(draft: StringDraft, { minLength, maxLength, pattern, format }: Schema): Way[] {
  const mismatching = (text: BoundedText | undefined): Way[] => {
    const language = text && intersect(draft.language, complement(text.language));
    return text && language ? [{ ...draft, language }, ...miscounted(draft, text.min, text.max)] : [INEXACT];
  };
  return [
    ...miscounted(draft, minLength, maxLength),
    ...(pattern ? mismatching(pattern.bounded) : []),
    ...(format ? mismatching(format.isLoose ? undefined : format.bounded) : []),
  ];
}

function violateArray(draft: ArrayDraft, { schema, blame }: Exclusion, conjunctions: Conjunctions): Way[] {
  const { prefixItems = [], items, contains, minContains = 1 } = schema;
  const ways: Way[] = miscounted(draft, schema.minItems, schema.maxItems);
  const prefix = Array.from({ length: Math.max(draft.prefix.length, prefixItems.length) }, (_, index) =>
    itemAt(draft, index),
  );
  for (const [index, item] of prefix.entries()) {
    const broken = prefixItems[index] ?? items;
    if (broken)
      ways.push({
        ...within(draft, index + 1),
        prefix: prefix.with(index, conjunctions.andNot(item, { schema: broken, blame })),
      });
  }
  if (items && draft.max > prefix.length) {
    const match = conjunctions.andNot(ANYTHING, { schema: items, blame });
    ways.push(
      prefix.length > 0 ? INEXACT : { ...within(draft, 1), contains: [...draft.contains, { match, min: 1, blame }] },
    );
  }
  if (contains && minContains === 1) {
    const unlike = { schema: contains, blame };
    ways.push({
      ...draft,
      prefix: draft.prefix.map((item) => conjunctions.andNot(item, unlike)),
      items: conjunctions.andNot(draft.items, unlike),
    });
  }
  const countsMatches = contains && (minContains > 1 || schema.maxContains !== undefined);
  if (countsMatches || schema.unevaluatedItems || (schema.uniqueItems && !draft.unique && draft.max > 1))
    ways.push(INEXACT);
  return ways;
}

function violateObject(draft: ObjectDraft, { schema, blame }: Exclusion, conjunctions: Conjunctions): Way[] {
  const ways: Way[] = miscounted(draft, schema.minProperties, schema.maxProperties);
  for (const name of schema.required ?? [])
    if (!draft.required.has(name)) ways.push(withProperty(draft, name, NOTHING));
  for (const [name, others] of schema.dependentRequired ?? []) {
    for (const other of others) ways.push(withProperty(requiring(draft, name), other, NOTHING));
  }
  for (const name of new Set([...draft.properties.keys(), ...(schema.properties?.keys() ?? [])])) {
    for (const broken of schemasForKey(schema, name)) {
      const value = conjunctions.andNot(valueFor(draft, name, conjunctions), { schema: broken, blame });
      if (value !== NOTHING) ways.push(withProperty(requiring(draft, name), name, value));
    }
  }
  const limitsOtherKeys =
    schema.patternProperties || (schema.additionalProperties && !isTrivial(schema.additionalProperties));
  if ((limitsOtherKeys && takesOtherKeys(draft)) || schema.propertyNames || schema.unevaluatedProperties)
    ways.push(INEXACT);
  return ways;
}

/** Whether a schema has no keyword, and so only its id and its pointer. */
const isTrivial = (schema: Schema): boolean => Object.keys(schema).length === 2;
