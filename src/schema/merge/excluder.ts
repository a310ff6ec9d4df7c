import type { ReportEntry } from '../normal-form/normal-form.js';
import { conjunctsOf, type Schema } from '../schema.js';
import { keepWhole, type MergeBudget } from './budget.js';
import type { Conjunctions, Exclusion } from './conjunctions.js';
import { type DraftShape, loosen, type ObjectDraft, requiring } from './draft-shapes.js';
import type { NonLiteralDraft } from './narrow.js';
import { INEXACT, violate } from './violate.js';

/** Negating a `oneOf` takes each pair of its branches. */
const MAX_NEGATED_BRANCHES = 16;

/** What the excluder needs of the merger, which calls it in turn. */
interface Merging {
  readonly conjunctions: Conjunctions;
  readonly budget: MergeBudget;
  apply(drafts: readonly DraftShape[], schemas: readonly Schema[]): readonly DraftShape[];
  isEmpty(draft: DraftShape): boolean;
}

/** Takes the values that fit a schema out of drafts, for `not`, `else` and the other branches of a `oneOf`. */
export class Excluder {
  private readonly merging: Merging;

  constructor(merging: Merging) {
    this.merging = merging;
  }

  /** Takes out of the drafts the values that fit any of the schemas. An object only notes them in its `pending`. */
  excludeAll(from: readonly DraftShape[], schemas: readonly Schema[], blame: ReportEntry): readonly DraftShape[] {
    const exclusions = schemas.map((schema) => ({ schema, blame }));
    const objects = from.flatMap((draft) =>
      draft.kind === 'object' ? { ...draft, pending: [...draft.pending, ...exclusions] } : [],
    );
    let others: readonly DraftShape[] = from.filter(({ kind }) => kind !== 'object');
    for (const exclusion of others.length > 0 ? exclusions : []) {
      const parts = this.merging.budget.split(others, (draft) => this.exclude(draft, exclusion));
      others = parts ?? keepWhole(others, [{ blame, branches: [] }]);
    }
    return [...others, ...objects];
  }

  /** Applies an object's pending exclusions. One that would leave more than `limit` drafts is reported instead. */
  resolvePending(draft: ObjectDraft, limit: number): readonly DraftShape[] {
    if (draft.pending.length === 0) return [draft];
    let drafts: readonly DraftShape[] = [{ ...draft, pending: [] }];
    let skipped: ReportEntry | undefined;
    for (const exclusion of draft.pending) {
      // Without budget an exclusion is only reported, and once is enough for all the branches of a union.
      if (exclusion.blame === skipped) continue;
      if (this.merging.budget.isLow) skipped = exclusion.blame;
      const rest = drafts
        .flatMap((part) => (part.kind === 'literal' ? [part] : this.exclude(part, exclusion)))
        .flatMap((part) => (part.kind === 'object' ? this.resolvePending(part, limit) : [part]));
      drafts = rest.length <= limit ? rest : drafts.map((part) => loosen(part, exclusion.blame));
    }
    return drafts;
  }

  /** The values of the draft that do not fit the schema: those that break one of its keywords. */
  exclude(draft: NonLiteralDraft, { schema, blame }: Exclusion): readonly DraftShape[] {
    const { merging } = this;
    if (merging.budget.isLow) return [loosen(draft, blame)];
    if (merging.apply([draft], [schema]).every((common) => merging.isEmpty(common))) return [draft];
    const marked = { ...draft, sources: [...draft.sources, blame] };
    const ways = [...conjunctsOf([schema])]
      .filter((part) => !draft.sources.includes(part))
      .flatMap((part) => [
        ...violate(marked, { schema: part, blame }, merging.conjunctions),
        ...this.violateBranches(marked, part, blame),
      ]);
    if (!ways.every((way) => way !== INEXACT)) return [loosen(draft, blame)];
    for (const way of ways) merging.budget.spend(way, schema);
    return ways.filter((way) => !merging.isEmpty(way));
  }

  private violateBranches(draft: NonLiteralDraft, schema: Schema, blame: ReportEntry): (DraftShape | typeof INEXACT)[] {
    const { anyOf, oneOf = [], not, dependentSchemas = [] } = schema;
    if (oneOf.length > MAX_NEGATED_BRANCHES) return [INEXACT];
    const fitting = (...schemas: Schema[]): readonly DraftShape[] => this.merging.apply([draft], schemas);
    const ways = oneOf.flatMap((first, index) => oneOf.slice(index + 1).map((second) => fitting(first, second)));
    if (schema.oneOf) ways.push(this.excludeAll([draft], oneOf, blame));
    if (anyOf) ways.push(this.excludeAll([draft], anyOf, blame));
    if (not) ways.push(fitting(not));
    if (schema.if && schema.then) ways.push(this.excludeAll(fitting(schema.if), [schema.then], blame));
    if (schema.if && schema.else) ways.push(this.excludeAll([draft], [schema.if, schema.else], blame));
    for (const [name, dependent] of dependentSchemas) {
      if (draft.kind === 'object') ways.push(this.excludeAll([requiring(draft, name)], [dependent], blame));
    }
    return ways.flat();
  }
}
