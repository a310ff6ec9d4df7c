import { ToolmaskError } from '../../errors.js';
import type { Run } from '../events.js';

/**
 * Keeps a chat's runs in order, and notices the one way in which that can deadlock. The live run waits for the app's
 * functions, such as a tool's handler. If one of those sends a message to the same chat and awaits the reply, each
 * waits for the other for ever. Sending without awaiting is fine.
 *
 * JavaScript does not say who is calling, but two things show that a run comes from such a function: the function is
 * still on the stack, or it passes on the signal that it was given. That run is watched. If, one task later, it is
 * being awaited and the function has not ended, it fails with `deadlock`.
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
    // A run with bad input ends without awaiting this promise, which must not count as an unhandled rejection.
    earlierRuns.catch(() => {});
    const run = start(earlierRuns);
    // A run that is aborted while it waits ends before the earlier ones do, so the next run must wait for both.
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

/**
 * The same promise, which calls `onThen` when it is awaited. It is a subclass because `await` skips the `then` of a
 * plain one.
 */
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
