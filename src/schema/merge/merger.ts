/**
 * A mask must decide byte by byte, so it cannot check `allOf`, `oneOf` or `not` once a value is complete, as a
 * validator does. The merger works such keywords out beforehand, into a plain list of alternatives for each value.
 *
 * Its input is a conjunction: the subschemas that one value must fit, and those that it must not (conjunctions.ts). It
 * starts from one draft for each JSON type (draft-shapes.ts). Plain keywords narrow each draft (narrow.ts), unions and
 * conditions split it, and negations cut values out of it (excluder.ts). The members of an array or an object are left
 * as conjunctions, and are merged only when they are reached, which is why a recursive schema comes to an end.
 *
 * Splitting can multiply drafts without bound, so the work has a budget (budget.ts). Where the merger cannot be exact
 * it keeps too many values, never too few, and notes the keyword in the draft's `loose`. Those notes become the report
 * of what only the validator checks.
 */
import { LIMITS } from '../../limits.js';
import { canonical } from '../json.js';
import { getOrMake } from '../memo.js';
import type { ReportEntry } from '../normal-form/normal-form.js';
import { conjunctsOf, type Schema } from '../schema.js';
import { rivalsOf } from '../union-index.js';
import { Validation } from '../validate.js';
import { keepWhole, MergeBudget, type Unmerged } from './budget.js';
import { closeObject } from './close-object.js';
import { type Conjunction, Conjunctions, NOTHING } from './conjunctions.js';
import { ANY_VALUE, type DraftShape, reportEntry, requiring, withProperty } from './draft-shapes.js';
import { Emptiness } from './emptiness.js';
import { Excluder } from './excluder.js';
import { type NonLiteralDraft, narrow } from './narrow.js';

/**
 * The most drafts that exclusions may make of a value's objects. It is low, because the matcher must follow all such
 * objects side by side, and they multiply when nested.
 */
const EXCLUSION_ALTERNATIVES = LIMITS.alternatives / 4;
/** Each object may still become this many drafts, however many others there are. */
const LEAST_SHARE = 4;
/** The combinations of an `anyOf`'s branches double with each one. */
const COMBINED_BRANCHES = 5;

export class Merger {
  readonly conjunctions: Conjunctions = new Conjunctions();
  readonly budget: MergeBudget = new MergeBudget();
  private readonly validation = new Validation();
  private readonly excluder: Excluder = new Excluder(this);
  private readonly emptiness: Emptiness = new Emptiness(this.conjunctions, (member) => this.expand(member));
  private readonly expanded = new Map<Conjunction, readonly DraftShape[]>();
  private readonly closesObjects: boolean;

  constructor(closesObjects: boolean) {
    this.closesObjects = closesObjects;
  }

  /**
   * The final alternatives for a value. Its objects are closed as `closing` says, and their exclusions are then
   * applied.
   */
  settle(conjunction: Conjunction, closing: 'never' | 'if-declared' | 'always'): readonly DraftShape[] {
    const expanded = this.expand(conjunction);
    if (!expanded.some(({ kind }) => kind === 'object')) return expanded;
    const share = Math.max(EXCLUSION_ALTERNATIVES / expanded.length, LEAST_SHARE);
    const settled = expanded.flatMap((draft) => {
      if (draft.kind !== 'object') return [draft];
      const closed = closing === 'never' ? draft : closeObject(draft, closing === 'always', this.conjunctions);
      return this.excluder.resolvePending(closed, share);
    });
    return this.checkLiterals(settled, conjunction);
  }

  fits(value: unknown, { fits, avoids }: Conjunction): boolean {
    const passes = (schema: Schema): boolean => this.validation.passes(schema, value);
    return fits.every(passes) && !avoids.some(({ schema }) => passes(schema));
  }

  isEmpty(draft: DraftShape): boolean {
    return this.emptiness.isEmpty(draft);
  }

  /** The values of the drafts that fit all the schemas. Plain keywords go first, so that branches meet fewer drafts. */
  apply(from: readonly DraftShape[], schemas: readonly Schema[]): readonly DraftShape[] {
    const parts = conjunctsOf(schemas);
    let drafts = from;
    // A `const` leaves one value, which spares checking each member of an `enum` beside it.
    const constFirst = [...parts].sort((a, b) => Number(!a.const) - Number(!b.const));
    for (const schema of constFirst) drafts = drafts.flatMap((draft) => this.narrow(draft, schema));
    const unmerged: Unmerged[] = [];
    for (const schema of parts) drafts = this.applyBranches(drafts, schema, unmerged);
    return keepWhole(drafts, unmerged);
  }

  /** The alternatives for a value, with the exclusions of its objects still pending. */
  private expand(conjunction: Conjunction): readonly DraftShape[] {
    return getOrMake(this.expanded, conjunction, () => {
      let drafts = this.apply(ANY_VALUE, conjunction.fits);
      for (const { schema, blame } of conjunction.avoids) drafts = this.excluder.excludeAll(drafts, [schema], blame);
      return this.checkLiterals(drafts, conjunction);
    });
  }

  /** An `enum` replaces a draft with its values unchecked, so each is checked here against the whole conjunction. */
  private checkLiterals(drafts: readonly DraftShape[], conjunction: Conjunction): readonly DraftShape[] {
    const seen = new Set<string>();
    const isNew = (value: unknown): boolean => seen.size < seen.add(canonical(value)).size;
    return drafts.filter(
      (draft) => draft.kind !== 'literal' || (isNew(draft.value) && this.fits(draft.value, conjunction)),
    );
  }

  private narrow(draft: DraftShape, schema: Schema): DraftShape[] {
    if (draft.kind !== 'literal') {
      this.budget.spend(draft, schema);
      return narrow(draft, schema, this.conjunctions);
    }
    // Every value starts with true, false and null among its drafts, and their type settles it without the validator.
    const { value } = draft;
    const type = value === null ? 'null' : typeof value === 'boolean' ? 'boolean' : undefined;
    const isWrongType = type && schema.type && !schema.type.includes(type);
    return !isWrongType && this.validation.passes(schema, value) ? [draft] : [];
  }

  /** Adds to `unmerged` the keywords that it leaves out. */
  private applyBranches(from: readonly DraftShape[], schema: Schema, unmerged: Unmerged[]): readonly DraftShape[] {
    const { anyOf, oneOf, not, if: condition, dependentSchemas } = schema;
    let drafts = from;
    const split = (
      keyword: string,
      branches: readonly Schema[],
      partsOf: (draft: NonLiteralDraft, blame: ReportEntry) => readonly DraftShape[],
    ): void => {
      const blame = reportEntry(schema, keyword);
      const parts = this.budget.split(drafts, (draft) => partsOf(draft, blame).filter((part) => !this.isEmpty(part)));
      if (parts) drafts = parts;
      else unmerged.push({ blame, branches });
    };

    if (anyOf) split('anyOf', anyOf, (draft) => this.fittingAny(anyOf, draft));
    if (oneOf)
      split('oneOf', oneOf, (draft, blame) => oneOf.flatMap((branch) => this.fittingOnly(branch, oneOf, draft, blame)));
    if (not) drafts = this.excluder.excludeAll(drafts, [not], reportEntry(schema, 'not'));
    if (condition && (schema.then || schema.else)) {
      const [then, otherwise] = [schema.then ? [schema.then] : [], schema.else ? [schema.else] : []];
      split('if', [condition, ...then, ...otherwise], (draft, blame) => [
        ...this.apply([draft], [condition, ...then]),
        ...this.apply(this.excluder.exclude(draft, { schema: condition, blame }), otherwise),
      ]);
    }
    for (const [name, dependent] of dependentSchemas ?? []) {
      split('dependentSchemas', [dependent], (draft) => {
        if (draft.kind !== 'object') return [draft];
        return [withProperty(draft, name, NOTHING), ...this.apply([requiring(draft, name)], [dependent])];
      });
    }
    return drafts;
  }

  /**
   * The values of the draft that fit some branch. An object may fit several, as one with both "an e-mail address or a
   * phone number" does. Closing each branch would forbid the others' keys, so their combinations are alternatives too.
   */
  private fittingAny(branches: readonly Schema[], draft: NonLiteralDraft): DraftShape[] {
    const keyCount = (each: DraftShape): number => (each.kind === 'object' ? each.properties.size : 0);
    const combines = this.closesObjects && draft.kind === 'object' && branches.length <= COMBINED_BRANCHES;
    const drafts: DraftShape[] = [];
    for (const branch of branches) {
      const own = this.apply([draft], [branch]);
      const addsKeys = combines && own.length === 1 && keyCount(own[0]) > keyCount(draft);
      for (const earlier of addsKeys ? drafts.filter((each) => keyCount(each) > keyCount(draft)) : []) {
        const most = Math.max(keyCount(earlier), keyCount(own[0]));
        drafts.push(...this.apply([earlier], [branch]).filter((both) => keyCount(both) > most));
      }
      for (const each of own) drafts.push(each);
    }
    return drafts;
  }

  /** The values of the draft that fit this branch of a `oneOf`, and no other. */
  private fittingOnly(
    branch: Schema,
    branches: readonly Schema[],
    draft: NonLiteralDraft,
    blame: ReportEntry,
  ): DraftShape[] {
    return this.apply([draft], [branch]).flatMap((fitting) => {
      if (fitting.kind === 'literal') return fitting;
      const keys = fitting.kind === 'object' ? fitting.required : [];
      return this.excluder.excludeAll([fitting], rivalsOf(branches, branch, keys), blame);
    });
  }
}
