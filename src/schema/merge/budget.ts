import { LIMITS } from '../../limits.js';
import type { ReportEntry } from '../normal-form/normal-form.js';
import { type Schema, schemaError } from '../schema.js';
import type { DraftShape } from './draft-shapes.js';
import type { NonLiteralDraft } from './narrow.js';

/** A keyword that is left to the validator, with its subschemas. */
export interface Unmerged {
  readonly blame: ReportEntry;
  readonly branches: readonly Schema[];
}

/** Splitting this many drafts costs little however often it is done, so it is not counted. */
const FEW_DRAFTS = 8;

/** Keeps one schema's merging within the limits. */
export class MergeBudget {
  private work = 0;
  private resplits = 0;

  /** Whether half is spent. The rest is kept for plain keywords, which cannot be left to the validator. */
  get isLow(): boolean {
    return this.work > LIMITS.schemaWork / 2;
  }

  /** Pays for one copy of a draft. */
  spend(draft: DraftShape, { pointer }: Schema): void {
    this.work += 4 + draft.sources.length / 8 + (draft.kind === 'object' ? draft.properties.size / 4 : 0);
    if (this.work > LIMITS.schemaWork) {
      throw schemaError('limit-exceeded', pointer, 'combines too many subschemas. Use fewer or smaller unions.');
    }
  }

  /**
   * Replaces each draft with its parts. One union may be any size, but unions of unions multiply, and each condition in
   * a long list meets every draft that those before it made. Past the limits, the result is undefined.
   */
  split(
    drafts: readonly DraftShape[],
    partsOf: (draft: NonLiteralDraft) => readonly DraftShape[],
  ): readonly DraftShape[] | undefined {
    const cost = drafts.filter(({ kind }) => kind !== 'literal').length - FEW_DRAFTS;
    if (cost > 0 && (this.isLow || this.resplits + cost > LIMITS.resplits)) return undefined;
    this.resplits += Math.max(cost, 0);
    const limit = Math.max(this.isLow ? 0 : LIMITS.alternatives, drafts.length);
    const results: (readonly DraftShape[])[] = [];
    let count = 0;
    let splitCount = 0;
    for (const draft of drafts) {
      const parts = draft.kind === 'literal' ? [draft] : partsOf(draft);
      // Literals share one trie, so they cost the matcher nothing.
      const added = parts.filter(({ kind }) => kind !== 'literal').length;
      count += added;
      if (added > 1) splitCount++;
      if (splitCount > 1 && count > limit) return undefined;
      results.push(parts);
    }
    return results.flat();
  }
}

/** Leaves the drafts unsplit, and notes in each that these keywords are left to the validator. */
export function keepWhole(drafts: readonly DraftShape[], unmerged: readonly Unmerged[]): readonly DraftShape[] {
  if (unmerged.length === 0) return drafts;
  const blames = unmerged.map(({ blame }) => blame);
  const branches = unmerged.flatMap((each) => each.branches);
  return drafts.map((draft) => {
    if (draft.kind === 'literal') return draft;
    const loose = [...new Set([...draft.loose, ...blames])];
    return draft.kind === 'object'
      ? { ...draft, loose, unmerged: [...draft.unmerged, ...branches] }
      : { ...draft, loose };
  });
}
