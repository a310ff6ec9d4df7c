import type { Endpoint } from 'comlink';
import type { GlueScope } from './llama/glue.js';

/** What the worker needs of the thread that it runs in. That is a web worker, unless `serve` was given another. */
export interface WorkerHost {
  /** The way to the page. */
  readonly port: Endpoint;
  readonly threadName: string;
  /** Starts a further thread, which runs the same script under that name. */
  startThread(name: string, onError: (message: string | undefined) => void): Worker;
  /** Hears of an error that nothing in this thread has caught. */
  onCrash(listener: (message: string) => void): void;
  /** Whether the page gets an event if the worker is killed. */
  readonly reportsDeath: boolean;
  fetchWasm(url: string): Promise<Response>;
  /** What else Emscripten's script needs here. */
  readonly glueScope?: Pick<GlueScope, 'require' | '__dirname'>;
}

export const host: WorkerHost = {
  port: globalThis as unknown as Endpoint,
  threadName: globalThis.self?.name,

  startThread(name, onError) {
    const thread = new Worker(location.href, { type: 'module', name });
    thread.addEventListener('error', (event) => {
      // Emscripten's own listener would throw the event again.
      event.stopImmediatePropagation();
      event.preventDefault();
      onError(event.message);
    });
    return thread;
  },

  onCrash(listener) {
    addEventListener('error', (event) => {
      event.preventDefault();
      listener(event.message);
    });
    // Emscripten throws such a reason again, as an error.
    addEventListener('unhandledrejection', (event) => event.preventDefault());
  },

  reportsDeath: false,
  fetchWasm: (url) => fetch(url),
};
