/** A value that can be watched, under Svelte's store contract. */
export class ObservableValue<Value> {
  #value: Value;
  readonly #subscriptions = new Set<{ listener(value: Value): void; seen: Value }>();
  #isNotifying = false;

  constructor(value: Value) {
    this.#value = value;
  }

  get value(): Value {
    return this.#value;
  }

  /** A listener may itself cause a change. It is then called again once it has returned, never from within itself. */
  set(value: Value): void {
    this.#value = value;
    if (this.#isNotifying) return;
    this.#isNotifying = true;
    for (let told: Value | undefined; told !== this.#value; ) {
      told = this.#value;
      for (const subscription of this.#subscriptions) {
        if (subscription.seen === this.#value) continue;
        subscription.seen = this.#value;
        try {
          subscription.listener(this.#value);
        } catch (thrown) {
          // One view's fault must not stop the others, or the work that they watch.
          console.error(thrown);
        }
      }
    }
    this.#isNotifying = false;
  }

  /** Calls `listener` now and after each change. Returns a function that ends this. */
  subscribe(listener: (value: Value) => void): () => void {
    const subscription = { listener, seen: this.#value };
    const unsubscribe = () => void this.#subscriptions.delete(subscription);
    this.#subscriptions.add(subscription);
    try {
      listener(this.#value);
    } catch (thrown) {
      unsubscribe();
      throw thrown;
    }
    return unsubscribe;
  }
}
