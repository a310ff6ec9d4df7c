import { type Remote, type TransferHandler, transferHandlers, wrap } from 'comlink';
import type { EngineOutput, Failure, WorkerApi, WorkerEvent } from '../../worker/protocol.js';
import { messageOf, ToolmaskError } from '../errors.js';
import { unlessStopped, whenAborted } from '../run/async/abort.js';

/**
 * The page's end of a model's worker. Calls go through comlink, and events come back beside its replies. A worker can
 * end in several ways: the app disposes of it, it throws, or the browser kills it with no event at all. Each of those
 * closes the connection, after which every call rejects with that reason.
 */
export class Connection {
  readonly #remote: Remote<WorkerApi>;
  onEvent: (event: WorkerEvent) => void = () => {};
  readonly #worker: Worker;
  readonly #life = new AbortController();
  readonly #listeners = new Map<number, (output: EngineOutput) => void>();
  #lastId = 0;
  #lifeLock: string | undefined;

  constructor(url: string) {
    receiveErrorsWithCodes();
    this.#worker = startWorker(url);
    this.#remote = wrap<WorkerApi>(this.#worker);
    this.#worker.addEventListener('message', ({ data }) => this.#receive(data));
    this.#worker.addEventListener('error', (event) => {
      event.preventDefault();
      // A worker that never ran gives an event with no message.
      this.close(event.message ? died(event.message) : blocked(url));
    });
  }

  get closed(): AbortSignal {
    return this.#life.signal;
  }

  /** Ends the worker, and with it the engine's threads. */
  close(reason: ToolmaskError): void {
    this.#life.abort(reason);
    this.#worker.terminate();
  }

  /**
   * Resolves once the worker has stopped, which is a moment after `close`. In a browser without locks it resolves at
   * once, but such a browser stores nothing either.
   */
  async ended(): Promise<void> {
    if (this.#lifeLock) await navigator.locks.request(this.#lifeLock, () => {}).catch(() => {});
  }

  readonly dispose = async (): Promise<void> =>
    this.close(new ToolmaskError('disposed', 'The model was disposed of. Load it again to use it.'));

  /**
   * A call that the worker knows by an id, so that it can report on it and stop it. An abort gives undefined at once.
   * The worker stops a moment later, before it starts on the next request.
   */
  async request<T>(
    signal: AbortSignal | undefined,
    send: (remote: Remote<WorkerApi>, id: number) => Promise<T>,
    onOutput: (output: EngineOutput) => void = () => {},
  ): Promise<T | undefined> {
    if (signal?.aborted) return undefined;
    const id = ++this.#lastId;
    this.#listeners.set(id, onOutput);
    try {
      const result = this.call((remote) => send(remote, id));
      return await (signal ? unlessStopped(signal, result) : result);
    } catch (error) {
      if (!signal?.aborted) throw error;
      this.#remote.abort(id);
      return undefined;
    } finally {
      this.#listeners.delete(id);
    }
  }

  /** Makes a call that cannot be aborted. It rejects if the connection closes first. */
  async call<T>(request: (remote: Remote<WorkerApi>) => Promise<T>): Promise<T> {
    this.closed.throwIfAborted();
    return unlessStopped(this.closed, request(this.#remote));
  }

  #receive(event: WorkerEvent): void {
    if (this.closed.aborted) return;
    if (event.event === 'died') this.close(toError(event.failure));
    else if (event.event === 'alive') this.#watch(event.lock);
    else if (event.event === 'output') this.#listeners.get(event.request)?.(event.output);
    else this.onEvent(event);
  }

  /**
   * Watches for the worker's death. It holds this lock for as long as it lives, so the page gets the lock only if it
   * has died. The engine's threads report their faults on a channel of the same name.
   */
  #watch(lock: string): void {
    this.#lifeLock = lock;
    const onDeath = (): void => this.close(died('The browser ended it, perhaps for lack of memory.'));
    navigator.locks.request(lock, { signal: this.closed }, onDeath).catch(() => {});
    const alarm = new BroadcastChannel(lock);
    alarm.onmessage = ({ data }) => this.close(died(data));
    whenAborted(this.closed, () => alarm.close());
  }
}

function startWorker(url: string): Worker {
  try {
    if (new URL(url).origin === location.origin) return new Worker(url, { type: 'module' });
    // A worker's own script must have the page's origin, but what it imports need not.
    const script = new Blob([`import ${JSON.stringify(url)};`], { type: 'text/javascript' });
    return new Worker(URL.createObjectURL(script), { type: 'module' });
  } catch (error) {
    throw blocked(`${url} (${messageOf(error)})`);
  }
}

/**
 * Has comlink throw what the worker threw as a `ToolmaskError`. The build holds its own copy of comlink, so this does
 * not affect an app that also uses it.
 */
function receiveErrorsWithCodes(): void {
  const thrown = transferHandlers.get('throw') as TransferHandler<never, Failure>;
  thrown.deserialize = (failure) => {
    throw toError(failure);
  };
}

function toError({ code, message }: Failure): ToolmaskError {
  return new ToolmaskError(code, message);
}

function blocked(url: string): ToolmaskError {
  return new ToolmaskError(
    'worker-blocked',
    `The worker ${url} did not start. The Content-Security-Policy must have \`worker-src 'self'\`, with ` +
      '`blob:` if the file is on another origin, and it must be served as JavaScript, there or under `assetsUrl`.',
  );
}

function died(cause: string): ToolmaskError {
  return new ToolmaskError('engine-failed', `The model's worker stopped. Load the model again. (${cause})`);
}
