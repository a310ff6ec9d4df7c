/**
 * Valibot's converter refuses every action that JSON Schema has no word for, names formats that Valibot checks by other
 * rules, and does not say that a loose object takes other keys. This file mends each step as the converter takes it.
 * Valibot checks the value itself afterwards, so an action that is left out here still holds.
 */

import { formatWords, PATTERN_WORDS } from '../format-words.js';
import { getOrMake } from '../memo.js';
import { sourceOf } from '../pattern/pattern.js';
import { PARSED_URL } from '../string-formats.js';

/** Holds a subschema as it was when an action changed the value. Later actions bind the changed value, not the written one. */
const CHANGED = Symbol();

interface Subschema {
  readonly [keyword: string]: unknown;
  readonly allOf?: readonly unknown[];
  readonly [CHANGED]?: Subschema;
}

interface Action {
  readonly kind: string;
  readonly type: string;
  readonly requirement?: unknown;
}

interface Visit {
  readonly valibotAction: Action;
  readonly valibotSchema: { readonly type: string };
  readonly jsonSchema: Subschema;
}

/** The regular expressions of each schema that has been converted. Its wrapper gives no other way to reach them. */
export const valibotExpressions = new WeakMap<object, Set<RegExp>>();

/** Valibot's options for the JSON Schema that the prompt shows, or with `isChecked` for the one that the mask enforces. */
export function valibotOptions(schema: object, isChecked: boolean): Record<string, unknown> {
  const expressions = getOrMake(valibotExpressions, schema, () => new Set());

  function overrideAction({ valibotAction: action, jsonSchema }: Visit): Subschema {
    const { kind, type, requirement } = action;
    if (requirement instanceof RegExp) expressions.add(requirement);
    const before = jsonSchema[CHANGED];
    if (before) return { ...before, [CHANGED]: before };
    const changes = isChecked && kind === 'transformation' && !/^(brand|flavor|readonly)$/.test(type);
    return changes ? { ...jsonSchema, [CHANGED]: jsonSchema } : withOwnFormat(action, jsonSchema, isChecked);
  }

  const overrideSchema = ({ valibotSchema: { type }, jsonSchema }: Visit): Subschema | undefined =>
    type === 'loose_object' ? { ...jsonSchema, additionalProperties: true } : undefined;

  return { overrideAction, overrideSchema };
}

/** Valibot checks its formats with regular expressions, which differ from JSON Schema's formats and may have flags. */
function withOwnFormat({ type, requirement }: Action, schema: Subschema, isChecked: boolean): Subschema {
  if (type === 'url' && isChecked) return { ...schema, format: PARSED_URL };
  if (!(requirement instanceof RegExp)) return schema;
  // `isoTime` and `isoDateTime` have no seconds or offset, so the formats that stand for them would mislead the model.
  const { format, pattern, ...rest } = schema;
  if (!isChecked) return /^iso_(date_)?time$/.test(type) ? { ...rest, pattern: requirement.source } : schema;
  const kept = { ...(format === PARSED_URL && { format }), ...(pattern !== requirement.source && { pattern }) };
  const words = type === 'regex' ? undefined : formatWords(type, requirement);
  const own = { pattern: sourceOf(requirement), [PATTERN_WORDS]: words };
  return { ...rest, ...kept, allOf: [...(rest.allOf ?? []), own] };
}
