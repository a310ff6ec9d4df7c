import { isDict, isList, type Value } from './values.js';

export interface Bounds {
  /** The most steps that a template may take. A step is about one expression. */
  readonly steps: number;
  /** The length of the longest string that it may make. */
  readonly length: number;
}

const CHARACTERS_PER_STEP = 1024;
const ITEMS_PER_STEP = 8;

/** Stops a template that would run, or grow, without end. A template comes with its model, so it can be anything. */
export class RenderBudget {
  readonly #bounds: Bounds;
  #steps = 0;

  constructor(bounds: Bounds) {
    this.#bounds = bounds;
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > this.#bounds.steps) throw new Error('It does not finish');
  }

  checkLength(length: number): void {
    if (length > this.#bounds.length) throw new Error('Its output grows without bound');
  }

  /** Pays for making a value, by its length. */
  make(value: Value): Value {
    if (isList(value)) this.spend(value.value.length / ITEMS_PER_STEP);
    if (value.type === 'StringValue') {
      this.checkLength(value.value.length);
      this.spend(value.value.length / CHARACTERS_PER_STEP);
    }
    return value;
  }

  /** Pays in advance for printing or comparing all of a container: one that holds a list twice over can be vast. */
  traverse(value: Value): Value {
    if (!isList(value) && !isDict(value)) return value;
    for (const item of value.value.values()) {
      this.spend(1);
      this.traverse(item);
    }
    return value;
  }
}
