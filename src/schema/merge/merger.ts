import { LIMITS } from '../../limits.js';
import { canonical } from '../json.js';
import { getOrMake } from '../memo.js';
import type { ReportEntry } from '../normal-form.js';
import { conjunctsOf, type Schema, schemaError } from '../schema.js';
import { Validation } from '../validate.js';
import { close } from './closing.js';
import { type Conjunction, Conjunctions, type Exclusion, NOTHING } from './conjunctions.js';
import { ANY_VALUE, type Draft, entry, itemAt, loosen, type ObjectDraft, requiring, withProperty } from './drafts.js';
import { narrow, type OpenDraft, valueFor } from './narrow.js';
import { INEXACT, violate, type Way } from './violate.js';

/** How far down to look for a contradiction. One that lies deeper is still pruned, but later. */
const LOOK_DEPTH = 4;
/** Negating a `oneOf` takes each pair of its branches. */
const MAX_NEGATED_BRANCHES = 16;

/**
 * Works `$ref`, `allOf`, unions, conditions and negations into plain alternatives. Where it cannot, it keeps too many
 * values rather than too few, and notes the keyword in the draft's `loose`.
 */
export class Merger {
  readonly conjunctions: Conjunctions = new Conjunctions();
  private readonly validation = new Validation();
  private readonly expanded = new Map<Conjunction, readonly Draft[]>();
  private work = 0;
  private depth = 0;

  /** The alternatives for a value, with nothing pending. */
  settle(conjunction: Conjunction, closing: 'never' | 'if-declared' | 'always'): readonly Draft[] {
    const expanded = this.expand(conjunction);
    if (!expanded.some(({ kind }) => kind === 'object')) return expanded;
    const share = Math.max(LIMITS.alternatives / 4 / expanded.length, 4);
    const settled = expanded.flatMap((draft) => {
      if (draft.kind !== 'object') return [draft];
      return this.resolvePending(
        closing === 'never' ? draft : close(draft, closing === 'always', this.conjunctions),
        share,
      );
    });
    return this.checkLiterals(settled, conjunction);
  }

  fits(value: unknown, { fits, avoids }: Conjunction): boolean {
    return (
      fits.every((schema) => this.validation.passes(schema, value)) &&
      !avoids.some(({ schema }) => this.validation.passes(schema, value))
    );
  }

  private expand(conjunction: Conjunction): readonly Draft[] {
    return getOrMake(this.expanded, conjunction, () => {
      let drafts = this.apply(ANY_VALUE, conjunction.fits);
      for (const exclusion of conjunction.avoids) drafts = this.excludeAll(drafts, exclusion);
      return this.checkLiterals(drafts, conjunction);
    });
  }

  /** An `enum` replaces a draft with its values unchecked, so each is checked here against the whole conjunction. */
  private checkLiterals(drafts: readonly Draft[], conjunction: Conjunction): readonly Draft[] {
    if (!drafts.some(({ kind }) => kind === 'literal')) return drafts;
    const seen = new Set<string>();
    return drafts.filter(
      (draft) =>
        draft.kind !== 'literal' ||
        (seen.size < seen.add(canonical(draft.value)).size && this.fits(draft.value, conjunction)),
    );
  }

  private spend(draft: Draft, { pointer }: Schema): void {
    this.work += 4 + draft.sources.length / 8 + (draft.kind === 'object' ? draft.properties.size / 4 : 0);
    if (this.work > LIMITS.schemaWork)
      throw schemaError('limit-exceeded', pointer, 'combines too many subschemas. Use fewer or smaller unions.');
  }

  private get isTired(): boolean {
    return this.work > LIMITS.schemaWork / 2;
  }

  /** The values of the drafts that fit all the schemas. Plain keywords go first, so that branches meet fewer drafts. */
  private apply(from: readonly Draft[], schemas: readonly Schema[]): readonly Draft[] {
    const parts = schemas.length === 1 && !schemas[0].allOf ? schemas : conjunctsOf(schemas);
    let drafts = from;
    for (const schema of parts) {
      const narrowed: Draft[] = [];
      for (const draft of drafts) {
        if (draft.kind === 'literal') {
          if (this.mayFit(draft.value, schema)) narrowed.push(draft);
          continue;
        }
        this.spend(draft, schema);
        for (const result of narrow(draft, schema, this.conjunctions)) narrowed.push(result);
      }
      drafts = narrowed;
    }
    for (const schema of parts) drafts = this.applyBranches(drafts, schema);
    return drafts;
  }

  /** Most literals are of the wrong type, which needs no validator. */
  private mayFit(value: unknown, schema: Schema): boolean {
    const isKeyword = value === null || typeof value === 'boolean';
    if (isKeyword && schema.type && !schema.type.includes(value === null ? 'null' : 'boolean')) return false;
    return this.validation.passes(schema, value);
  }

  private applyBranches(from: readonly Draft[], schema: Schema): readonly Draft[] {
    const { anyOf, oneOf, not, dependentSchemas } = schema;
    let drafts = from;
    if (anyOf)
      drafts = this.split(drafts, entry(schema, 'anyOf'), anyOf, (draft) =>
        anyOf.flatMap((branch) => this.apply([draft], [branch])),
      );
    if (oneOf)
      drafts = this.split(drafts, entry(schema, 'oneOf'), oneOf, (draft, blame) =>
        this.exactlyOne(draft, oneOf, blame),
      );
    if (not) drafts = this.excludeAll(drafts, { schema: not, blame: entry(schema, 'not') });
    const condition = schema.if;
    const [then, otherwise] = [schema.then ? [schema.then] : [], schema.else ? [schema.else] : []];
    if (condition && (schema.then || schema.else)) {
      drafts = this.split(drafts, entry(schema, 'if'), [condition, ...then, ...otherwise], (draft, blame) => [
        ...this.apply([draft], [condition, ...then]),
        ...this.apply(this.exclude(draft, { schema: condition, blame }), otherwise),
      ]);
    }
    for (const [name, dependent] of dependentSchemas ?? []) {
      drafts = this.split(drafts, entry(schema, 'dependentSchemas'), [dependent], (draft) =>
        draft.kind === 'object'
          ? [withProperty(draft, name, NOTHING), ...this.apply([requiring(draft, name)], [dependent])]
          : [draft],
      );
    }
    return drafts;
  }

  /** Replaces each draft with its branches. One union may be any size, but unions of unions multiply, so they are capped. */
  private split(
    drafts: readonly Draft[],
    blame: ReportEntry,
    branches: readonly Schema[],
    branch: (draft: OpenDraft, blame: ReportEntry) => readonly Draft[],
  ): readonly Draft[] {
    const limit = Math.max(this.isTired ? 0 : LIMITS.alternatives, drafts.length);
    const results: Draft[] = [];
    let splitCount = 0;
    for (const draft of drafts) {
      const parts = draft.kind === 'literal' ? [draft] : branch(draft, blame).filter((part) => !this.isEmpty(part));
      for (const part of parts) results.push(part);
      if (parts.filter(({ kind }) => kind !== 'literal').length > 1) splitCount++;
      if (splitCount > 1 && results.length > limit && results.filter(({ kind }) => kind !== 'literal').length > limit) {
        return drafts.map((whole) =>
          whole.kind === 'literal'
            ? whole
            : loosen(whole.kind === 'object' ? { ...whole, unmerged: [...whole.unmerged, ...branches] } : whole, blame),
        );
      }
    }
    return results;
  }

  private exactlyOne(draft: OpenDraft, branches: readonly Schema[], blame: ReportEntry): Draft[] {
    const exclusions = branches.map((schema) => ({ schema, blame }));
    return branches.flatMap((branch, chosen) =>
      this.apply([draft], [branch]).flatMap((fitting) => {
        if (fitting.kind === 'literal') return [fitting];
        const others = exclusions.toSpliced(chosen, 1);
        if (fitting.kind === 'object') return [{ ...fitting, pending: [...fitting.pending, ...others] }];
        return others.reduce<readonly Draft[]>((rest, other) => this.excludeAll(rest, other), [fitting]);
      }),
    );
  }

  private excludeAll(drafts: readonly Draft[], exclusion: Exclusion): readonly Draft[] {
    return this.split(drafts, exclusion.blame, [], (draft) =>
      draft.kind === 'object' ? [{ ...draft, pending: [...draft.pending, exclusion] }] : this.exclude(draft, exclusion),
    );
  }

  private resolvePending(draft: ObjectDraft, limit: number): readonly Draft[] {
    if (draft.pending.length === 0) return [draft];
    let drafts: readonly Draft[] = [{ ...draft, pending: [] }];
    for (const exclusion of draft.pending) {
      const rest = drafts
        .flatMap((part) => (part.kind === 'literal' ? [part] : this.exclude(part, exclusion)))
        .flatMap((part) => (part.kind === 'object' ? this.resolvePending(part, limit) : [part]));
      drafts = rest.length <= limit ? rest : drafts.map((part) => loosen(part, exclusion.blame));
    }
    return drafts;
  }

  /** The values of the draft that do not fit the schema. */
  private exclude(draft: OpenDraft, { schema, blame }: Exclusion): readonly Draft[] {
    if (draft.kind === 'object' && this.isToldApart(draft, schema)) return [draft];
    if (this.isTired) return draft.loose.includes(blame) ? [draft] : [loosen(draft, blame)];
    if (this.apply([draft], [schema]).every((common) => this.isEmpty(common))) return [draft];
    const marked = { ...draft, sources: [...draft.sources, blame] };
    const ways = [...conjunctsOf([schema])]
      .filter((part) => !draft.sources.includes(part) || hasBranches(part))
      .flatMap((part) => [
        ...violate(marked, { schema: part, blame }, this.conjunctions),
        ...this.violateBranches(marked, part, blame),
      ]);
    if (ways.includes(INEXACT)) return [loosen(draft, blame)];
    for (const way of ways) this.spend(way as Draft, schema);
    return (ways as Draft[]).filter((way) => !this.isEmpty(way));
  }

  private violateBranches(draft: OpenDraft, schema: Schema, blame: ReportEntry): (Way | Draft)[] {
    const { anyOf, oneOf, not, dependentSchemas = [] } = schema;
    const without = (from: readonly Draft[], ...schemas: Schema[]): readonly Draft[] =>
      schemas.reduce((rest, each) => this.excludeAll(rest, { schema: each, blame }), from);
    const ways: (readonly (Way | Draft)[])[] = [];
    if (anyOf) ways.push(without([draft], ...anyOf));
    if (oneOf && oneOf.length > MAX_NEGATED_BRANCHES) return [INEXACT];
    if (oneOf)
      ways.push(
        without([draft], ...oneOf),
        ...oneOf.flatMap((first, index) =>
          oneOf.slice(index + 1).map((second) => this.apply([draft], [first, second])),
        ),
      );
    if (not) ways.push(this.apply([draft], [not]));
    if (schema.if && schema.then) ways.push(without(this.apply([draft], [schema.if]), schema.then));
    if (schema.if && schema.else) ways.push(without([draft], schema.if, schema.else));
    for (const [name, dependent] of dependentSchemas)
      if (draft.kind === 'object') ways.push(without([requiring(draft, name)], dependent));
    return ways.flat();
  }

  /** The quick answer for a discriminated union: a required key of the object has no value that the schema lists for it. */
  private isToldApart(draft: ObjectDraft, schema: Schema): boolean {
    for (const part of schema.allOf ? conjunctsOf([schema]) : [schema]) {
      for (const name of draft.required) {
        const tag = part.properties?.get(name);
        const listed = tag?.const ?? tag?.enum;
        const own = listed && this.lookInto(valueFor(draft, name, this.conjunctions));
        if (own?.every((value) => value.kind === 'literal' && !listed?.has(canonical(value.value)))) return true;
      }
    }
    return false;
  }

  /** A member's alternatives, unless it lies too far below the value in hand. That also ends recursion. */
  private lookInto(conjunction: Conjunction): readonly Draft[] | undefined {
    if (this.depth >= LOOK_DEPTH) return this.expanded.get(conjunction);
    this.depth++;
    const drafts = this.expand(conjunction);
    this.depth--;
    return drafts;
  }

  /** True only if no value fits. */
  private isEmpty(draft: Draft, levels = LOOK_DEPTH): boolean {
    if (draft.kind === 'literal') return false;
    if (draft.min > draft.max) return true;
    const hasNone = (member: Conjunction): boolean =>
      levels > 0 && (this.lookInto(member)?.every((part) => this.isEmpty(part, levels - 1)) ?? false);
    if (draft.kind === 'string') return draft.language.length === 0;
    if (draft.kind === 'array') {
      for (let index = 0; index < Math.min(draft.min, draft.prefix.length + 1); index++)
        if (hasNone(itemAt(draft, index))) return true;
      return (
        draft.prefix.length === 0 &&
        draft.contains.some(({ match }) => hasNone(this.conjunctions.both(draft.items, match)))
      );
    }
    if (draft.kind === 'number') return false;
    for (const name of draft.required) if (hasNone(valueFor(draft, name, this.conjunctions))) return true;
    return draft.required.size > draft.max;
  }
}

const hasBranches = (schema: Schema): boolean =>
  Boolean(schema.anyOf ?? schema.oneOf ?? schema.not ?? schema.if ?? schema.dependentSchemas);
