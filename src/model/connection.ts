import { type Remote, type TransferHandler, transferHandlers, wrap } from 'comlink';
import type { Failure, Loaded, WorkerApi, WorkerEvent } from '../../worker/protocol.js';
import { ToolmaskError } from '../errors.js';
import { unlessStopped, whenAborted } from '../run/async/abort.js';
import type { EngineOutput } from '../run/engine.js';
import type { ReportProgress } from '../store/progress.js';
import { type ModelWorker, workers } from './workers.js';

/**
 * The page's end of a model's worker. Calls go through comlink, and events come back beside its replies. A worker can
 * end in several ways: the app disposes of it, it throws, or the browser kills it with no event at all. Each of those
 * closes the connection, after which every call rejects with that reason.
 */
export class Connection {
  readonly #remote: Remote<WorkerApi>;
  onProgress: ReportProgress = () => {};
  readonly #worker: ModelWorker;
  readonly #life = new AbortController();
  readonly #listeners = new Map<number, (output: EngineOutput) => void>();
  #lastId = 0;
  #calls = 0;
  #onMove: (loaded: Loaded) => void = () => {};
  /** Gives what runs on the CPU, if the GPU ever fails. */
  readonly moved: Promise<Loaded> = new Promise((resolve) => {
    this.#onMove = resolve;
  });

  constructor(url: string) {
    receiveErrorsWithCodes();
    this.#worker = workers.start(url, (cause) => this.close(cause instanceof ToolmaskError ? cause : died(cause)));
    this.#remote = wrap<WorkerApi>(this.#worker.port);
    this.#worker.port.addEventListener('message', (event) => this.#receive((event as MessageEvent).data));
  }

  get closed(): AbortSignal {
    return this.#life.signal;
  }

  /** Ends the worker, and with it the engine's threads. */
  close(reason: ToolmaskError): void {
    this.#life.abort(reason);
    this.#worker.terminate();
  }

  /** Resolves once the worker has stopped, which is a moment after `close`. */
  ended(): Promise<void> {
    return this.#worker.ended();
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
    this.#worker.setBusy?.(++this.#calls > 0);
    try {
      return await unlessStopped(this.closed, request(this.#remote));
    } finally {
      this.#worker.setBusy?.(--this.#calls > 0);
    }
  }

  #receive(event: WorkerEvent): void {
    if (this.closed.aborted) return;
    if (event.event === 'died') this.close(toError(event.failure));
    else if (event.event === 'alive') this.#watch(event.lock);
    else if (event.event === 'output') this.#listeners.get(event.request)?.(event.output);
    else if (event.event === 'moved') this.#onMove(event.loaded);
    else if (event.event === 'progress') this.onProgress(event.progress);
  }

  /** Watches for the worker's death. The engine's threads report their faults on a channel named as its lock is. */
  #watch(lock: string): void {
    this.#worker.watchLock?.(lock, this.closed);
    const alarm = new BroadcastChannel(lock);
    alarm.onmessage = ({ data }) => this.close(died(data));
    // An open channel would keep a Node process running.
    Reflect.get(alarm, 'unref')?.call(alarm);
    whenAborted(this.closed, () => alarm.close());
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

function died(cause: string): ToolmaskError {
  return new ToolmaskError('engine-failed', `The model's worker stopped. Load the model again. (${cause})`);
}
