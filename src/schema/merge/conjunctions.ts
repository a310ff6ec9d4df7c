import { getOrMake } from '../memo.js';
import type { ReportEntry } from '../normal-form/normal-form.js';
import type { Schema } from '../schema.js';

/** A schema that a value must not fit, with the keyword to report if the mask cannot see to that. */
export interface Exclusion {
  readonly schema: Schema;
  readonly blame: ReportEntry;
}

/** All that one value must and must not fit. Equal conjunctions are one object, so a recursive schema has finitely many. */
export interface Conjunction {
  readonly fits: readonly Schema[];
  readonly avoids: readonly Exclusion[];
}

// The schema `true`. Its id can clash with no other: a document's start at 1, and exclusions use their negatives.
export const ALWAYS: Schema = { id: 0.5, pointer: '' };

export const ANYTHING: Conjunction = { fits: [], avoids: [] };
export const NOTHING: Conjunction = { fits: [{ id: 0, pointer: '', never: true }], avoids: [] };

/** Makes conjunctions, and gives the same object for equal ones. */
export class Conjunctions {
  private readonly known = new Map<string | number, Conjunction>();

  and(base: Conjunction, schemas: readonly Schema[]): Conjunction {
    if (base === NOTHING || schemas.length === 0) return base;
    if (base === ANYTHING && schemas.length === 1)
      return getOrMake(this.known, schemas[0].id, () => ({ fits: schemas, avoids: [] }));
    return this.intern([...new Set([...base.fits, ...schemas])], base.avoids);
  }

  andNot(base: Conjunction, exclusion: Exclusion): Conjunction {
    if (base === NOTHING || base.fits.includes(exclusion.schema)) return NOTHING;
    return base.avoids.some(({ schema }) => schema === exclusion.schema)
      ? base
      : this.intern(base.fits, [...base.avoids, exclusion]);
  }

  both(a: Conjunction, b: Conjunction): Conjunction {
    return b.avoids.reduce((all, exclusion) => this.andNot(all, exclusion), this.and(a, b.fits));
  }

  private intern(fits: readonly Schema[], avoids: readonly Exclusion[]): Conjunction {
    const ids = [...fits.map(({ id }) => id), ...avoids.map(({ schema }) => -schema.id)].sort((a, b) => a - b);
    return getOrMake(this.known, ids.length === 1 ? ids[0] : ids.join(), () => ({ fits, avoids }));
  }
}
