import { ToolmaskError } from '../../errors.js';
import type { Run } from '../events.js';

/**
 * Keeps a chat's runs in order. A handler that waits for a later run of its own chat would wait for ever, so that run
 * is refused. JavaScript does not say who is calling, but two things give a handler away: it is still on the stack, or
 * it passes the signal that it was given.
 */
export class RunQueue {
  #last: Promise<unknown> = Promise.resolve();
  /** The function of the app's that the live run is waiting for. */
  #callback?: { readonly signal: AbortSignal; onStack: boolean };

  /** `start` gets a promise that resolves when the earlier runs have ended, and rejects if they never can. */
  add(start: (earlierRuns: Promise<unknown>) => Run, signal?: AbortSignal): Run {
    const earlier = this.#last;
    const caller = this.#callback;
    let refuse = (_error: ToolmaskError) => {};
    const earlierRuns = new Promise((resolve, reject) => {
      refuse = reject;
      earlier.then(resolve);
    });
    // A run with bad input has ended before it looks at this promise.
    earlierRuns.catch(() => {});
    const run = start(earlierRuns);
    // A run that is aborted while it waits ends before the earlier ones do.
    this.#last = earlier.then(() => run.result).then(() => {});
    if (!caller || !(caller.onStack || caller.signal === signal)) return run;

    let awaited = false;
    setTimeout(() => {
      if (!awaited || this.#callback !== caller) return;
      const advice = 'Do not wait for it there, or use another chat.';
      refuse(new ToolmaskError('deadlock', `This run cannot start until the function that sent it ends. ${advice}`));
    });
    return {
      // `await` calls `then` from a later job, while a function that only adds a listener calls it itself.
      result: noticingThen(run.result, () => {
        awaited ||= !caller.onStack;
      }),
      [Symbol.asyncIterator]() {
        awaited = true;
        return run[Symbol.asyncIterator]();
      },
    };
  }

  /** Calls a function of the app's that the live run, which has this signal, will wait for. */
  callApp<T>(callback: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const current = { signal, onStack: true };
    this.#callback = current;
    const settled = callback();
    current.onStack = false;
    return settled.finally(() => {
      if (this.#callback === current) this.#callback = undefined;
    });
  }
}

/** `await` skips the `then` of a plain promise, but not that of a subclass. */
function noticingThen<T>(promise: Promise<T>, onThen: () => void): Promise<T> {
  class Noticing<Value> extends Promise<Value> {
    // biome-ignore lint/suspicious/noThenProperty: it is a promise
    override then<A, B>(...listeners: Parameters<typeof Promise.prototype.then<A, B>>): Promise<A | B> {
      onThen();
      return super.then(...listeners);
    }
  }
  return Noticing.resolve(promise);
}
