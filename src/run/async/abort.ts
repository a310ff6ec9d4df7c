import { messageOf, ToolmaskError } from '../../errors.js';

/** Runs `work` with a controller that follows the signals for as long as the work lasts, and no longer. */
export async function withLinkedController<T>(
  signals: readonly (AbortSignal | undefined)[],
  work: (controller: AbortController) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const source = AbortSignal.any(signals.filter((signal) => signal !== undefined));
  const stopListening = whenAborted(source, () => controller.abort(source.reason));
  try {
    return await work(controller);
  } finally {
    stopListening();
  }
}

/** Calls `listener` when the signal aborts, or now if it has. Returns a function that cancels this. */
export function whenAborted(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  else signal.addEventListener('abort', listener, { once: true });
  return () => signal.removeEventListener('abort', listener);
}

/** Why work stopped: the engine's own error if it closed, and otherwise `aborted`. */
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
