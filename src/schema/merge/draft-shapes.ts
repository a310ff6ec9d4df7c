import type { Language } from '../language/language.js';
import { ANY_TEXT } from '../language/operations.js';
import type { ReportEntry } from '../normal-form/normal-form.js';
import type { Schema } from '../schema.js';
import { ANYTHING, type Conjunction, type Exclusion } from './conjunctions.js';

/** One alternative for a value while keywords are being merged into it. Its members are not worked out yet. */
export type DraftShape = LiteralDraft | NumberDraft | StringDraft | ArrayDraft | ObjectDraft;

interface Common {
  /** The keywords that the draft does not enforce, and so leaves to the validator. */
  readonly loose: readonly ReportEntry[];
  /** The schemas merged in so far, and the keywords that cut values out. A report names its keywords from these. */
  readonly sources: readonly (Schema | ReportEntry)[];
}

/** `min` and `max` are inclusive. They bound a number, or count characters, items or properties. */
interface Bounded extends Common {
  readonly min: number;
  readonly max: number;
}

export interface LiteralDraft extends Common {
  readonly kind: 'literal';
  /** Any JSON value. The validator decides whether it fits, so a literal is always exact. */
  readonly value: unknown;
}

export interface NumberDraft extends Bounded {
  readonly kind: 'number';
  /** The number is a multiple of each of these. */
  readonly steps: readonly number[];
}

export interface StringDraft extends Bounded {
  readonly kind: 'string';
  readonly language: Language;
}

export interface ArrayDraft extends Bounded {
  readonly kind: 'array';
  readonly prefix: readonly Conjunction[];
  readonly items: Conjunction;
  readonly unique: boolean;
  readonly contains: readonly { readonly match: Conjunction; readonly min: number; readonly blame: ReportEntry }[];
}

export interface ObjectDraft extends Bounded {
  readonly kind: 'object';
  /** For each name that some keyword mentions, all that applies to its value. */
  readonly properties: ReadonlyMap<string, Conjunction>;
  /** The schemas with `patternProperties` or `additionalProperties`, which apply to keys that are not named. */
  readonly rules: readonly Schema[];
  /** Whether other keys are forbidden, whatever the rules say. */
  readonly closed: boolean;
  /** What `propertyNames` asks of every key. */
  readonly names: Conjunction;
  readonly required: ReadonlySet<string>;
  /** For each key, the keys that `dependentRequired` asks for beside it. */
  readonly needs: ReadonlyMap<string, readonly string[]>;
  /** Exclusions wait until the object is complete and closed, when most of them turn out to exclude nothing. */
  readonly pending: readonly Exclusion[];
  /** Branches that were left to the validator. */
  readonly unmerged: readonly Schema[];
}

const COMMON = { loose: [], sources: [] } as const;

export const literalDraft = (value: unknown): LiteralDraft => ({ kind: 'literal', value, ...COMMON });

/** The drafts of a value about which nothing is known yet. */
export const ANY_VALUE: readonly DraftShape[] = [
  { kind: 'string', min: 0, max: Infinity, language: ANY_TEXT, ...COMMON },
  { kind: 'number', min: -Infinity, max: Infinity, steps: [], ...COMMON },
  literalDraft(true),
  literalDraft(false),
  literalDraft(null),
  { kind: 'array', min: 0, max: Infinity, prefix: [], items: ANYTHING, unique: false, contains: [], ...COMMON },
  {
    kind: 'object',
    min: 0,
    max: Infinity,
    properties: new Map(),
    rules: [],
    closed: false,
    names: ANYTHING,
    required: new Set(),
    needs: new Map(),
    pending: [],
    unmerged: [],
    ...COMMON,
  },
];

export const reportEntry = ({ pointer }: Schema, keyword: string): ReportEntry => ({ pointer, keyword });

/** Notes that the draft leaves a keyword to the validator. */
export function loosen<Kind extends DraftShape>(draft: Kind, blame: ReportEntry): Kind {
  return draft.loose.includes(blame) ? draft : { ...draft, loose: [...draft.loose, blame] };
}

/** What to report if a constraint cannot be masked: each schema that gave the draft this keyword, and any exclusion. */
export function blameFor({ sources }: DraftShape, keyword: keyof Schema): ReportEntry[] {
  return sources.flatMap((source) =>
    'keyword' in source ? [source] : (source[keyword] ?? false) === false ? [] : [reportEntry(source, keyword)],
  );
}

/** Narrows a draft's bounds. */
export function within<Kind extends Bounded>(draft: Kind, min = -Infinity, max = Infinity): Kind {
  return min <= draft.min && max >= draft.max
    ? draft
    : { ...draft, min: Math.max(draft.min, min), max: Math.min(draft.max, max) };
}

export const itemAt = ({ prefix, items }: ArrayDraft, index: number): Conjunction => prefix[index] ?? items;

/** Whether the object may have keys that no keyword names. */
export const takesOtherKeys = ({ closed, rules }: ObjectDraft): boolean =>
  !closed && !rules.some((rule) => rule.additionalProperties?.never && !rule.patternProperties);

export const requiring = (draft: ObjectDraft, name: string): ObjectDraft => ({
  ...draft,
  required: new Set(draft.required).add(name),
});

export const withProperty = (draft: ObjectDraft, name: string, value: Conjunction): ObjectDraft => ({
  ...draft,
  properties: new Map(draft.properties).set(name, value),
});
