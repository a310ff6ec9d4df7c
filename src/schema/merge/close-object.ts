import { branchesOf, type Schema } from '../schema.js';
import { type Conjunctions, NOTHING } from './conjunctions.js';
import type { ObjectDraft } from './draft-shapes.js';
import { valueFor } from './narrow.js';

/**
 * Forbids the keys that an object does not declare, if it lists some under `properties` and says nothing of others. With
 * `evenIfEmpty`, one whose `properties` are empty takes only `{}`.
 */
export function closeObject(draft: ObjectDraft, evenIfEmpty: boolean, conjunctions: Conjunctions): ObjectDraft {
  // The branches of a union that was too large to merge still declare their names.
  const unmerged = new Set(draft.unmerged);
  for (const schema of unmerged)
    for (const part of [...(schema.allOf ?? []), ...branchesOf(schema)]) unmerged.add(part);

  const declared = new Set([...draft.needs].flat(2));
  let listsKeys = false;
  for (const schema of [...draft.sources.filter((source): source is Schema => 'id' in source), ...unmerged]) {
    if (schema.additionalProperties || schema.patternProperties || schema.propertyNames || schema.unevaluatedProperties)
      return draft;
    listsKeys ||= schema.properties !== undefined && (evenIfEmpty || schema.properties.size > 0);
    for (const name of schema.properties?.keys() ?? []) declared.add(name);
    for (const name of schema.required ?? []) declared.add(name);
  }
  if (!listsKeys) return draft;
  const properties = new Map(Array.from(draft.properties.keys(), (name) => [name, NOTHING]));
  for (const name of declared) properties.set(name, valueFor(draft, name, conjunctions));
  return { ...draft, properties, closed: true };
}
