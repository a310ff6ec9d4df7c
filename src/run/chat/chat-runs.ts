/**
 * The life of a run. A method of the chat must give its `Run` at once, yet the run may have to wait: first for the
 * chat's earlier runs, and then for a model that is still loading. It can be stopped at any of these points, by the
 * app's signal, by `chat.stop()`, or because the engine has closed.
 *
 * So `start` puts the run in the queue and gives it one controller that all of those abort. When its turn comes,
 * `serveRequest` does the work. Every event goes both to the app and to the state tracker, and however the work ends,
 * `resultOf` turns that into a result.
 */
import { checkOptions } from '../../options.js';
import type { Message } from '../../template/messages.js';
import { stopError, throwIfStopped, unlessStopped, whenAborted, withLinkedController } from '../async/abort.js';
import { startStream } from '../async/stream.js';
import type { PendingCall, Run, RunEvent } from '../events.js';
import type { ModelInternals } from '../model-internals.js';
import { SEND_RULES, type SendOptions } from '../options.js';
import type { ConnectedModel, PromptContext, RunContext } from '../run-context.js';
import { type RunActivity, StateTracker } from '../state/state-tracker.js';
import type { ModelHolder } from './model-holder.js';
import { runOptions } from './run-options.js';
import { RunQueue } from './run-queue.js';
import { type RunRequest, resultOf, serveRequest } from './serve-request.js';

interface ChatParts extends Pick<PromptContext, 'settings' | 'history' | 'images'> {
  readonly holder: ModelHolder;
  readonly defaults: SendOptions;
  pending(): PendingCall | undefined;
}

/** Starts and stops a chat's runs, gives each its model, and keeps the chat's state in step with them. */
export class ChatRuns {
  readonly state: StateTracker;
  readonly #chat: ChatParts;
  readonly #queue = new RunQueue();
  /** The runs that have not ended, oldest first. */
  readonly #controllers = new Set<AbortController>();
  #attached?: ConnectedModel;

  constructor(chat: ChatParts) {
    const { holder, history, pending } = chat;
    this.#chat = chat;
    this.state = new StateTracker(() => ({
      messages: history.saved,
      pending: pending(),
      progress: holder.progress,
    }));
    history.onChange = (by) => (by === 'run' ? this.state.recorded() : this.state.assigned());
    history.onLeave = () => this.#abortAll();
    holder.onProgress = () => this.state.refresh();
    if (holder.current) this.#attach(holder.current.internals);
  }

  /** `readRequest` is called at once. What it throws fails the run, since no method of a chat throws. */
  start(given: SendOptions | undefined, readRequest: () => RunRequest): Run {
    const { holder, settings, history, images, defaults } = this.#chat;
    const activity: RunActivity = { status: 'reading', isLoading: !holder.current };
    let hadModel = holder.current?.internals.engine.closed.aborted === false;
    let announce = () => {};

    const work = (earlierRuns: Promise<unknown>, stream: Pick<RunContext, 'emit' | 'delivered' | 'resultSoFar'>) => {
      const request = readRequest();
      const own = checkOptions(given, SEND_RULES);
      if (request.decision?.type === 'approve') activity.status = 'running';
      return this.#withModel(own.signal ?? defaults.signal, async (controller, connectModel) => {
        const { signal } = controller;
        throwIfStopped(signal);
        announce = () => this.state.started(activity);
        this.#controllers.add(controller);
        // A run that the app has stopped leaves the state at once, so that a UI need not wait for it to wind down. One
        // that has failed stays until its error can be shown.
        whenAborted(signal, () => stopError(signal.reason).code === 'aborted' && this.state.ended(activity));
        const connect = async () => {
          this.state.loading(activity, !holder.current);
          const context = await connectModel();
          hadModel = true;
          this.state.loading(activity, false);
          return context;
        };
        const callApp: RunContext['callApp'] = (callback) => this.#queue.callApp(callback, signal);
        try {
          await unlessStopped(signal, earlierRuns);
          throwIfStopped(signal);
          const options = runOptions(request, history.messages, defaults, own);
          const run = { ...stream, settings, history, images, options, signal, callApp, connect };
          return await serveRequest(request, run);
        } finally {
          this.#controllers.delete(controller);
        }
      });
    };

    const run = this.#queue.add(
      (earlierRuns) =>
        startStream(async (emitToApp, delivered) => {
          const emit = (event: RunEvent) => {
            emitToApp(event);
            this.state.emitted(activity, event);
          };
          const result = await resultOf(
            () => hadModel,
            (resultSoFar) => work(earlierRuns, { emit, delivered, resultSoFar }),
          );
          this.state.ended(activity, result.error);
          return result;
        }),
      given?.signal,
    );
    // Listeners hear of the run only once it is in the queue, so that any run that they start goes behind it.
    announce();
    return run;
  }

  /** For work that only looks at the prompt, and so need not wait for the chat's runs. */
  outsideQueue<Result>(
    given: AbortSignal | undefined,
    work: (context: PromptContext) => Promise<Result>,
  ): Promise<Result> {
    const { settings, history, images, defaults: options } = this.#chat;
    return this.#withModel(given, async ({ signal }, connect) =>
      work({ ...(await connect()), settings, history, images, options, signal, callApp: (callback) => callback() }),
    );
  }

  stop(): void {
    const { history } = this.#chat;
    const live = [...this.#controllers];
    const { text = '', reasoning } = this.state.liveDraft ?? {};
    // A half-written regeneration is not kept, because the old answer stays.
    if (text.trim() && !history.isReplacing) {
      const thought = reasoning && { reasoning_content: reasoning };
      const reply: Message = { role: 'assistant', content: text, ...thought, stopped: true };
      history.messages = [...history.messages, this.#attached?.window.recordOn(reply, history.messages) ?? reply];
    }
    this.#abortAll(live);
  }

  #abortAll(live = [...this.#controllers]): void {
    // The state shows the oldest run, so aborting that one last keeps the others from appearing one by one.
    for (const controller of live.reverse()) controller.abort();
  }

  /** Runs `work` with a controller that follows the app's signal, and the life of any model that the work meets. */
  async #withModel<Result>(
    given: AbortSignal | undefined,
    work: (controller: AbortController, connect: () => Promise<ConnectedModel>) => Promise<Result>,
  ): Promise<Result> {
    const { holder } = this.#chat;
    let stopListening = () => {};
    let isConnected = false;
    try {
      return await withLinkedController([holder.current?.internals.engine.closed, given], (controller) =>
        work(controller, async () => {
          const model = (await holder.get(controller.signal)).internals;
          const { closed } = model.engine;
          stopListening = whenAborted(closed, () => controller.abort(closed.reason));
          throwIfStopped(controller.signal);
          isConnected = true;
          return this.#attach(model);
        }),
      );
    } catch (thrown) {
      if (isConnected) holder.notice(thrown);
      throw thrown;
    } finally {
      stopListening();
    }
  }

  /** Tells the chat's history and images about the model. A model that was loaded again gets a new context window. */
  #attach(model: ModelInternals): ConnectedModel {
    const { history, images } = this.#chat;
    if (this.#attached?.model !== model)
      this.#attached = { model, window: new model.work.ContextWindow(model.engine.contextSize) };
    history.model = model;
    images.areSeen = model.takesImages;
    images.read = model.takesImages ? model.engine.readImage : undefined;
    return this.#attached;
  }
}
