import type { RunEvent, RunResult } from './events.js';
import type { ChatHistory } from './history/chat-history.js';
import type { ChatImages } from './history/chat-images.js';
import type { ModelInternals } from './model-internals.js';
import type { ChatOptions, SendOptions } from './options.js';
import type { ContextWindow } from './overflow/context-window.js';

/** The options that belong to a chat and not to one `send`. */
type ChatSettings = Pick<ChatOptions, 'system' | 'tools' | 'format' | 'refusals' | 'overflow' | 'noToolExamples'>;

/** All that it takes to make a chat's next prompt. */
export interface PromptContext {
  readonly model: ModelInternals;
  readonly settings: ChatSettings;
  readonly history: ChatHistory;
  readonly window: ContextWindow;
  readonly images: ChatImages;
  readonly options: SendOptions;
  readonly signal: AbortSignal;
  /** Calls a function of the app's that the run will wait for. Going through this lets the queue notice a deadlock. */
  callApp<T>(callback: () => Promise<T>): Promise<T>;
}

/** The parts of a context that exist only once the model has loaded. */
export type ConnectedModel = Pick<PromptContext, 'model' | 'window'>;

/** All that one run works with. */
export interface RunContext extends PromptContext {
  /** The result so far, which a run gives however it ends. */
  readonly resultSoFar: Pick<RunResult, 'text' | 'calls' | 'usage'>;
  emit(event: RunEvent): void;
  /** Gives the app's loops over the run a moment to take the events so far. */
  delivered(): Promise<void>;
}
