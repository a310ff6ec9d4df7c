import { type Value, wrap } from './values.js';

/** The variables of the template, of one loop or of one call of a macro. A scope reads those around it, and never sets them. */
export class Scope {
  readonly #variables = new Map<string, Value>();
  readonly #outer: Scope | undefined;

  constructor(outer?: Scope) {
    this.#outer = outer;
  }

  get(name: string): Value {
    return this.#variables.get(name) ?? this.#outer?.get(name) ?? wrap(undefined);
  }

  set(name: string, data: unknown): void {
    this.#variables.set(name, wrap(data));
  }
}
