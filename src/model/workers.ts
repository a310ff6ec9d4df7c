import type { Endpoint } from 'comlink';
import { messageOf, ToolmaskError } from '../errors.js';

/** The thread that runs one model. */
export interface ModelWorker {
  readonly port: Endpoint;
  terminate(): void;
  /** Resolves once the thread has stopped, if that can be known. */
  ended(): Promise<void>;
  /** Where a thread can die with no event: it holds this lock for life. */
  watchLock?(lock: string, until: AbortSignal): void;
  /** Where a thread keeps the program running: it should do so only while someone waits for it. */
  setBusy?(isBusy: boolean): void;
}

/** How models get their threads. They are web workers, unless src/node has put its own in. */
export interface Workers {
  /** Why no model can run here, if none can. */
  obstacle(): string | undefined;
  /** A source in a form that can be posted to a thread, where not all can. */
  carry?(source: string | Blob, isProjector: boolean): Promise<string | Blob>;
  start(url: string, onDeath: (cause: string | ToolmaskError) => void): ModelWorker;
}

export const workers: Workers = {
  obstacle: () =>
    typeof Worker === 'undefined' || typeof location === 'undefined'
      ? "needs a browser or Node. Call it from code that runs there, and let a server's bundler use the `node` condition."
      : undefined,

  start(url, onDeath) {
    const worker = startWebWorker(url);
    worker.addEventListener('error', (event) => {
      event.preventDefault();
      // A worker that never ran gives an event with no message.
      onDeath(event.message || blocked(url));
    });
    let lifeLock: string | undefined;
    return {
      port: worker,
      terminate: () => worker.terminate(),
      // A browser without locks cannot tell, but it stores nothing either.
      async ended() {
        if (lifeLock) await navigator.locks.request(lifeLock, () => {}).catch(() => {});
      },
      watchLock(lock, signal) {
        lifeLock = lock;
        const onFree = (): void => onDeath('The browser ended it, perhaps for lack of memory.');
        navigator.locks.request(lock, { signal }, onFree).catch(() => {});
      },
    };
  },
};

function startWebWorker(url: string): Worker {
  try {
    if (new URL(url).origin === location.origin) return new Worker(url, { type: 'module' });
    // A worker's own script must have the page's origin, but what it imports need not.
    const script = new Blob([`import ${JSON.stringify(url)};`], { type: 'text/javascript' });
    return new Worker(URL.createObjectURL(script), { type: 'module' });
  } catch (error) {
    throw blocked(`${url} (${messageOf(error)})`);
  }
}

function blocked(url: string): ToolmaskError {
  return new ToolmaskError(
    'worker-blocked',
    `The worker ${url} did not start. The Content-Security-Policy must have \`worker-src 'self'\`, with ` +
      '`blob:` if the file is on another origin, and it must be served as JavaScript, there or under `assetsUrl`.',
  );
}
