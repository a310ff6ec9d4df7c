/** llama.cpp holds one sequence and must not be entered twice, so one job runs at a time. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve();

  add<T>(job: () => Promise<T>): Promise<T> {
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
