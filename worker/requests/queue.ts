/** A run makes several requests in quick succession, so background work waits this long before it goes on. */
const LULL_MS = 100;

/** llama.cpp holds one sequence and must not be entered twice, so one job runs at a time. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve();
  #waiting = 0;

  add<T>(job: () => Promise<T>): Promise<T> {
    this.#waiting++;
    return this.#append(job).finally(() => this.#waiting--);
  }

  /** Runs a job that gives way to any other. It gives undefined when it has paused, and is then called again later. */
  async addInBackground<T>(job: (shouldPause: () => boolean) => Promise<T | undefined>): Promise<T> {
    const isWanted = (): boolean => this.#waiting > 0;
    for (;;) {
      const result = await this.#append(async () => (isWanted() ? undefined : job(isWanted)));
      if (result !== undefined) return result;
      await this.#last;
      await new Promise((resolve) => setTimeout(resolve, LULL_MS));
    }
  }

  #append<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#last.then(job);
    this.#last = result.catch(() => {});
    return result;
  }
}

const ticks = new MessageChannel();

/** Lets the page's messages in. A timer would do, but browsers slow repeated ones to 4 ms. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    ticks.port1.onmessage = () => resolve();
    ticks.port2.postMessage(null);
  });
}
