import { LIMITS } from '../../limits.js';
import type { ReportEntry } from '../normal-form.js';
import { type Schema, schemaError } from '../schema.js';
import { type Draft, loosen } from './drafts.js';
import type { OpenDraft } from './narrow.js';

/** Keeps one schema's merging within the limits. */
export class Budget {
  private work = 0;

  /** What is left is kept for the keywords that cannot be reported. */
  get isLow(): boolean {
    return this.work > LIMITS.schemaWork / 2;
  }

  /** Pays for one copy of a draft. */
  spend(draft: Draft, { pointer }: Schema): void {
    this.work += 4 + draft.sources.length / 8 + (draft.kind === 'object' ? draft.properties.size / 4 : 0);
    if (this.work > LIMITS.schemaWork) {
      throw schemaError('limit-exceeded', pointer, 'combines too many subschemas. Use fewer or smaller unions.');
    }
  }

  /**
   * Replaces each draft with its parts. One union may be any size, but unions of unions multiply. Past the limit, the
   * drafts stay whole and `blame` is reported.
   */
  split(
    drafts: readonly Draft[],
    blame: ReportEntry,
    branches: readonly Schema[],
    partsOf: (draft: OpenDraft) => readonly Draft[],
  ): readonly Draft[] {
    const limit = Math.max(this.isLow ? 0 : LIMITS.alternatives, drafts.length);
    const results: (readonly Draft[])[] = [];
    let count = 0;
    let splitCount = 0;
    for (const draft of drafts) {
      const parts = draft.kind === 'literal' ? [draft] : partsOf(draft);
      // Literals share one trie, so they cost the matcher nothing.
      const added = parts.filter(({ kind }) => kind !== 'literal').length;
      count += added;
      if (added > 1) splitCount++;
      if (splitCount > 1 && count > limit) return drafts.map((whole) => keepWhole(whole, blame, branches));
      results.push(parts);
    }
    return results.flat();
  }
}

function keepWhole(draft: Draft, blame: ReportEntry, branches: readonly Schema[]): Draft {
  if (draft.kind === 'literal') return draft;
  return loosen(draft.kind === 'object' ? { ...draft, unmerged: [...draft.unmerged, ...branches] } : draft, blame);
}
