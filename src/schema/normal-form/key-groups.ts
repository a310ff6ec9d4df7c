import type { Language } from '../language/language.js';
import { allBut, complement, intersect } from '../language/operations.js';
import { ANYTHING, type Conjunction, type Conjunctions } from '../merge/conjunctions.js';
import { type ObjectDraft, reportEntry, takesOtherKeys } from '../merge/draft-shapes.js';
import type { Schema } from '../schema.js';
import type { ReportEntry } from './normal-form.js';

interface DraftGroup {
  readonly keys: Language;
  readonly value: Conjunction;
}

/** Each pattern that overlaps the others can double the groups, so there is a limit. */
const MAX_GROUPS = 64;

/** Sorts the keys that an object does not name by the patterns that they match. */
export function groupOtherKeys(
  draft: ObjectDraft,
  named: Iterable<string>,
  conjunctions: Conjunctions,
): { groups: DraftGroup[]; loose: ReportEntry[] } {
  const loose: ReportEntry[] = [];
  if (!takesOtherKeys(draft)) return { groups: [], loose };
  let groups: DraftGroup[] = [{ keys: allBut(named), value: ANYTHING }];
  for (const rule of draft.rules) {
    const split = applyRule(groups, rule, conjunctions);
    if (split) groups = split;
    else
      loose.push(
        reportEntry(rule, 'patternProperties'),
        ...(rule.additionalProperties ? [reportEntry(rule, 'additionalProperties')] : []),
      );
  }
  return { groups, loose };
}

function applyRule(
  groups: DraftGroup[],
  { patternProperties = [], additionalProperties }: Schema,
  conjunctions: Conjunctions,
): DraftGroup[] | undefined {
  let parts = groups.map((group) => ({ ...group, matched: false }));
  for (const [{ language }, schema] of patternProperties) {
    if (!language) return undefined;
    const rest = complement(language);
    const split: typeof parts = [];
    for (const part of parts) {
      const [inside, outside] = [intersect(part.keys, language), intersect(part.keys, rest)];
      if (!inside || !outside) return undefined;
      split.push(
        { keys: inside, value: conjunctions.and(part.value, [schema]), matched: true },
        { ...part, keys: outside },
      );
    }
    parts = split.filter(({ keys }) => keys.length > 0);
    if (parts.length > MAX_GROUPS) return undefined;
  }
  return parts.map(({ keys, value, matched }) => ({
    keys,
    value: matched || !additionalProperties ? value : conjunctions.and(value, [additionalProperties]),
  }));
}
