/** Indexes the branches of a union by the values that they list, so that a large one is not searched pair by pair. */
import { canonical } from './json.js';
import { getOrMake } from './memo.js';
import { conjunctsOf, type Schema } from './schema.js';

/** The canonical texts of the values that one of the schemas, or one that applies with it, limits a value to. */
function listedBy(schemas: Iterable<Schema>): string[] | undefined {
  for (const part of conjunctsOf(schemas)) {
    const values = part.const ?? part.enum;
    if (values) return [...values.keys()];
  }
}

class BranchIndex {
  private readonly lists = new Map<Schema, string[] | undefined>();
  private readonly byValue = new Map<string, Schema[]>();
  private readonly unlisted: Schema[] = [];
  private readonly branches: readonly Schema[];

  constructor(branches: readonly Schema[], list: (branch: Schema) => string[] | undefined) {
    this.branches = branches;
    for (const branch of branches) {
      const texts = getOrMake(this.lists, branch, () => list(branch));
      if (!texts) this.unlisted.push(branch);
      for (const text of texts ?? []) getOrMake(this.byValue, text, () => []).push(branch);
    }
  }

  admitting(value: unknown): readonly Schema[] {
    return this.byValue.size === 0 ? this.branches : [...(this.byValue.get(canonical(value)) ?? []), ...this.unlisted];
  }

  /**
   * The branches that list a value in common with `branch`, or list none. It is among them each time the union has it.
   */
  sharingWith(branch: Schema): readonly Schema[] {
    const texts = this.lists.get(branch);
    if (!texts) return this.branches;
    const sharing = new Set(texts.flatMap((text) => this.byValue.get(text) ?? []));
    return sharing.size === 1 && this.lists.size === this.branches.length
      ? [branch, ...this.unlisted]
      : this.branches.filter((other) => sharing.has(other) || !this.lists.get(other));
  }
}

const byOwnValue = new WeakMap<readonly Schema[], BranchIndex>();
const byKey = new WeakMap<readonly Schema[], Map<string, BranchIndex>>();

/** The branches that a value could fit. */
export function branchesFor(branches: readonly Schema[], value: unknown): readonly Schema[] {
  return getOrMake(byOwnValue, branches, () => new BranchIndex(branches, (branch) => listedBy([branch]))).admitting(
    value,
  );
}

/** The other branches that an object could fit, if it fits `branch` and has these keys. A discriminator leaves none. */
export function rivalsOf(branches: readonly Schema[], branch: Schema, keys: Iterable<string>): readonly Schema[] {
  const indexes = getOrMake(byKey, branches, () => new Map<string, BranchIndex>());
  let fewest = branches;
  for (const key of keys) {
    const tags = (each: Schema): string[] | undefined =>
      listedBy([...conjunctsOf([each])].flatMap(({ properties }) => properties?.get(key) ?? []));
    if (fewest.length === 1 || !tags(branch)) continue;
    const sharing = getOrMake(indexes, key, () => new BranchIndex(branches, tags)).sharingWith(branch);
    if (sharing.length < fewest.length) fewest = sharing;
  }
  return fewest.filter((other, index) => other !== branch || index !== fewest.indexOf(branch));
}
