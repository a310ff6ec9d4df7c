import type { ToolmaskError } from '../../errors.js';
import type { Message } from '../../template/messages.js';
import type { ReadingProgress } from '../engine.js';
import type { PendingCall, RunEvent } from '../events.js';
import { isRunningCalls } from '../history/history.js';
import { type ChatDraft, type ChatState, draftAfter } from './chat-state.js';
import { ObservableValue } from './observable-value.js';

/** What a run that has not ended is doing. */
export interface RunActivity {
  status: 'reading' | 'writing' | 'running';
  /** Whether the run is waiting for the model to load. */
  isLoading: boolean;
  draft?: ChatDraft;
  progress?: ReadingProgress;
}

/** The parts of the state that are kept elsewhere. */
interface OutsideState {
  readonly messages: readonly Message[];
  readonly pending: PendingCall | undefined;
  /** How far the model has loaded. */
  readonly progress: ReadingProgress | undefined;
}

/** Works out a chat's state from what its runs report. The state shows the oldest run, since the others wait for it. */
export class StateTracker {
  readonly observable: ObservableValue<ChatState>;
  readonly #outside: () => OutsideState;
  readonly #live = new Set<RunActivity>();
  #failure?: { error: ToolmaskError; draft?: ChatDraft };

  constructor(outside: () => OutsideState) {
    this.#outside = outside;
    this.observable = new ObservableValue(this.#compute());
  }

  get #shown(): RunActivity | undefined {
    return this.#live.values().next().value;
  }

  /** The turn that a live run is writing. */
  get liveDraft(): ChatDraft | undefined {
    return this.#shown?.draft;
  }

  started(activity: RunActivity): void {
    this.#live.add(activity);
    this.#failure = undefined;
    this.refresh();
  }

  loading(activity: RunActivity, isLoading: boolean): void {
    activity.isLoading = isLoading;
    this.refresh();
  }

  emitted(activity: RunActivity, event: RunEvent): void {
    const draft = draftAfter(activity.draft, event);
    if (event.type === 'progress') {
      const { type: _, ...progress } = event;
      activity.progress = progress;
    }
    if (draft !== activity.draft) {
      Object.assign(activity, { draft, status: draft ? 'writing' : 'reading', progress: undefined });
    }
    this.refresh();
  }

  ended(activity: RunActivity, error?: ToolmaskError): void {
    this.#live.delete(activity);
    // `not-pending` is what a second click on Approve gets. That changes nothing, so it is not shown as an error.
    // One that names a tool says that the call was taken up in another tab, which the user must be told.
    if (error && (error.code !== 'not-pending' || error.tool)) {
      const { draft } = activity;
      const isWorthReading = draft?.text && error.code !== 'max-retries';
      this.#failure = { error, draft: isWorthReading ? Object.freeze({ ...draft, calls: [] }) : undefined };
    }
    this.refresh();
  }

  /** A run has changed the history, which it does only between turns. */
  recorded(): void {
    const activity = this.#shown;
    if (activity) {
      const { messages } = this.#outside();
      Object.assign(activity, { draft: undefined, progress: undefined });
      if (isRunningCalls(messages)) activity.status = 'running';
      else if (messages.at(-1)?.role !== 'assistant') activity.status = 'reading';
    }
    this.refresh();
  }

  /** The app has assigned the history. */
  assigned(): void {
    this.#failure = undefined;
    this.refresh();
  }

  /** Works the state out again, and tells the listeners only if a field has changed. */
  refresh(): void {
    const [before, after] = [this.observable.value, this.#compute()];
    const fields = Object.keys(after) as (keyof ChatState)[];
    if (fields.some((field) => before[field] !== after[field])) this.observable.set(after);
  }

  #compute(): ChatState {
    const { messages, pending, progress } = this.#outside();
    const activity = this.#shown;
    const atRest = pending ? 'paused' : 'idle';
    return Object.freeze({
      status: activity ? (activity.isLoading ? 'loading' : activity.status) : atRest,
      messages,
      draft: (activity ?? this.#failure)?.draft,
      pending,
      progress: activity?.isLoading ? progress : activity?.progress,
      error: this.#failure?.error,
    });
  }
}
