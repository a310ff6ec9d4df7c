import type { Conjunction, Conjunctions } from './conjunctions.js';
import { type DraftShape, itemAt } from './draft-shapes.js';
import { valueFor } from './narrow.js';

/** How far down to look for a contradiction. One that lies deeper is still pruned, but later. */
const LOOK_DEPTH = 4;

/** Finds drafts that no value fits while unions are being merged, so that they do not multiply. */
export class Emptiness {
  private readonly conjunctions: Conjunctions;
  private readonly expand: (conjunction: Conjunction) => readonly DraftShape[];
  /** How deep the look has gone. Expanding a member calls this class again, so the count also ends that recursion. */
  private depth = 0;

  constructor(conjunctions: Conjunctions, expand: (conjunction: Conjunction) => readonly DraftShape[]) {
    this.conjunctions = conjunctions;
    this.expand = expand;
  }

  /** True only if no value fits. False does not promise that one does. */
  isEmpty(draft: DraftShape): boolean {
    if (draft.kind === 'literal') return false;
    if (draft.min > draft.max) return true;
    switch (draft.kind) {
      case 'number':
        return false;
      case 'string':
        return draft.language.length === 0;
      case 'array': {
        const needed = Array.from({ length: Math.min(draft.min, draft.prefix.length + 1) }, (_, index) =>
          itemAt(draft, index),
        );
        const matches =
          draft.prefix.length > 0 ? [] : draft.contains.map(({ match }) => this.conjunctions.both(draft.items, match));
        return [...needed, ...matches].some((item) => this.hasNoValue(item));
      }
      case 'object':
        return (
          draft.required.size > draft.max ||
          [...draft.required].some((name) => this.hasNoValue(valueFor(draft, name, this.conjunctions)))
        );
    }
  }

  private hasNoValue(member: Conjunction): boolean {
    if (this.depth >= LOOK_DEPTH) return false;
    this.depth++;
    const isEmpty = this.expand(member).every((draft) => this.isEmpty(draft));
    this.depth--;
    return isEmpty;
  }
}
