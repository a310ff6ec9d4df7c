/**
 * How work is stopped. Each run or generation has one `AbortController`, which follows the app's signal and the
 * engine's `closed` signal. The reason of its abort says why the work stopped: it is a `ToolmaskError` if the engine
 * has closed or a listener has thrown, and anything else if the app has aborted.
 */
import { messageOf, ToolmaskError } from '../../errors.js';

/** Runs `work` with a controller that follows the signals for as long as the work lasts, and no longer. */
export async function withLinkedController<T>(
  signals: readonly (AbortSignal | undefined)[],
  work: (controller: AbortController) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const source = anySignal(...signals);
  const stopListening = whenAborted(source, () => controller.abort(source.reason));
  try {
    return await work(controller);
  } finally {
    stopListening();
  }
}

/** A signal that aborts when the first of these does. */
export function anySignal(...signals: (AbortSignal | null | undefined)[]): AbortSignal {
  return AbortSignal.any(signals.filter((signal) => signal != null));
}

/** Calls `listener` when the signal aborts, or now if it has. Returns a function that cancels this. */
export function whenAborted(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  else signal.addEventListener('abort', listener, { once: true });
  return () => signal.removeEventListener('abort', listener);
}

/** The error for a signal's reason. A `ToolmaskError` stays as it is, and any other reason becomes `aborted`. */
export function stopError(reason: unknown): ToolmaskError {
  if (reason instanceof ToolmaskError) return reason;
  return new ToolmaskError('aborted', 'The request was aborted.', { cause: reason });
}

export function throwIfStopped(signal: AbortSignal): void {
  if (signal.aborted) throw stopError(signal.reason);
}

/** Waits for `pending`, but rejects as soon as the signal aborts, since the app's code may never settle. */
export function unlessStopped<T>(signal: AbortSignal, pending: T | PromiseLike<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const stopListening = whenAborted(signal, () => reject(stopError(signal.reason)));
    Promise.resolve(pending).then(resolve, reject).finally(stopListening);
  });
}

/** The error for a function of the app's that has thrown. `name` is the option under which the app gave it. */
export function callbackError(name: string, thrown: unknown): ToolmaskError {
  return new ToolmaskError('callback-failed', `The \`${name}\` function threw: ${messageOf(thrown)}`, {
    cause: thrown,
  });
}

/** Wraps an app's listener, so that a throw stops the work instead of unwinding through the engine. */
export function abortOnThrow<T>(
  name: string,
  listener: (value: T) => void,
  controller: AbortController,
): (value: T) => void {
  return (value) => {
    if (controller.signal.aborted) return;
    try {
      listener(value);
    } catch (thrown) {
      controller.abort(callbackError(name, thrown));
    }
  };
}
