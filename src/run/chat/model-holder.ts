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

type GivenModel<Model> = Model | PromiseLike<Model> | ((options: LoaderOptions) => Model | PromiseLike<Model>);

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

/**
 * Holds a model that may not be there yet. A model or a promise of one is simply kept. A function is called when a
 * request first needs the model, and again after the engine has died. Requests share one load, which is aborted once
 * none of them waits for it.
 */
export class ModelHolder<Model extends HeldModel = HeldModel> {
  /** How far the load that is under way has come, in bytes. */
  progress: ReadingProgress | undefined;
  onProgress = () => {};
  readonly #source: GivenModel<Model>;
  #model?: Model;
  #hasFailed = false;
  #load?: Load<Model>;

  constructor(source: GivenModel<Model>) {
    this.#source = source;
    if (isModel<Model>(source)) this.#model = source;
    else if (typeof source === 'function') return;
    else if (typeof source?.then === 'function') this.#start();
    else throw notAModel();
  }

  /** The model that the next request would get without waiting. That is a dead model only if no other can be loaded. */
  get current(): Model | undefined {
    const internals = this.#model?.internals;
    const needsAnother = typeof this.#source === 'function' && (this.#hasFailed || internals?.engine.closed.aborted);
    return needsAnother ? undefined : this.#model;
  }

  /** Takes note of a request's error, since some errors mean that the model must be loaded again. */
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
