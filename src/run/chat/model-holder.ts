import { ToolmaskError } from '../../errors.js';
import { callbackError, throwIfStopped, unlessStopped } from '../async/abort.js';
import type { ReadingProgress } from '../engine.js';
import type { ModelInternals } from '../model-internals.js';

/** What a function that loads a model is given. Both are options of `loadModel`. */
export interface LoaderOptions {
  /** Fires when every request that waited for the model has been stopped. */
  signal: AbortSignal;
  /** Feeds `chat.state.progress`. */
  onProgress(progress: { loaded: number; total: number }): void;
}

/** All that is needed of a model here. */
interface HeldModel {
  readonly internals: ModelInternals;
  dispose(): Promise<void>;
}

type Source<Model> = Model | PromiseLike<Model> | ((options: LoaderOptions) => Model | PromiseLike<Model>);

interface Load<Model> {
  readonly done: Promise<Model>;
  readonly controller: AbortController;
  waiting: number;
}

const isModel = <Model>(value: unknown): value is Model =>
  Boolean((value as Partial<HeldModel> | undefined)?.internals?.engine);

const notAModel = () =>
  new ToolmaskError(
    'invalid-option',
    'The model must be what `loadModel` gives, a promise of that, or a function such as `() => loadModel(source)`.',
  );

/** A model that may not be there yet. If it comes from a function, it is loaded on first need and after it has died. */
export class ModelHolder<Model extends HeldModel = HeldModel> {
  /** The bytes of the load that is under way. */
  progress: ReadingProgress | undefined;
  onProgress = () => {};
  readonly #source: Source<Model>;
  #model?: Model;
  #hasFailed = false;
  #load?: Load<Model>;

  constructor(source: Source<Model>) {
    this.#source = source;
    if (isModel<Model>(source)) this.#model = source;
    else if (typeof source === 'function') return;
    else if (typeof source?.then === 'function') this.#start();
    else throw notAModel();
  }

  /** The model that the next request would get without waiting. It is a dead one only if no other can be loaded. */
  get current(): Model | undefined {
    const internals = this.#model?.internals;
    const needsAnother = typeof this.#source === 'function' && (this.#hasFailed || internals?.engine.closed.aborted);
    return needsAnother ? undefined : this.#model;
  }

  /** Takes note of a request's error, since some say that the model is of no more use. */
  notice(error: unknown): void {
    const code = (error as Partial<ToolmaskError> | undefined)?.code;
    if (code === 'device-lost' || code === 'engine-failed') this.#hasFailed = true;
  }

  async get(signal: AbortSignal): Promise<Model> {
    for (;;) {
      throwIfStopped(signal);
      if (this.current) return this.current;
      // A load that was abandoned is still waited for, since its function may ignore the signal and load the model.
      const load = this.#load ?? this.#start();
      load.waiting++;
      try {
        return await unlessStopped(signal, load.done);
      } catch (thrown) {
        if (signal.aborted || !load.controller.signal.aborted) throw thrown;
      } finally {
        if (--load.waiting === 0 && this.#load === load && typeof this.#source === 'function') load.controller.abort();
      }
    }
  }

  #start(): Load<Model> {
    const controller = new AbortController();
    const done = this.#obtain(controller.signal).finally(() => {
      this.#load = undefined;
      this.progress = undefined;
    });
    // A promise may reject before anything needs it. The first request then gets its error.
    done.catch(() => {});
    this.#load = { done, controller, waiting: 0 };
    return this.#load;
  }

  async #obtain(signal: AbortSignal): Promise<Model> {
    const source = this.#source;
    const onProgress: LoaderOptions['onProgress'] = ({ loaded, total }) => {
      this.progress = total > 0 ? { done: loaded, total } : undefined;
      this.onProgress();
    };
    let model: unknown;
    try {
      model = await (typeof source === 'function' ? source({ signal, onProgress }) : source);
    } catch (thrown) {
      throw thrown instanceof ToolmaskError ? thrown : callbackError('model', thrown);
    }
    if (!isModel<Model>(model)) throw notAModel();
    // An engine that has failed may still hold its memory.
    if (this.#model && this.#model.internals.engine !== model.internals.engine) void this.#model.dispose();
    this.#model = model;
    this.#hasFailed = false;
    return model;
  }
}
