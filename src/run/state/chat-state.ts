import type { ToolmaskError } from '../../errors.js';
import type { Tools } from '../../plan/tools/tool.js';
import type { Message } from '../../template/messages.js';
import type { ReadingProgress } from '../engine.js';
import type { CallDelta, PendingCall, RunEvent } from '../events.js';

/** The turn that the model is writing. */
export interface ChatDraft<T extends Tools = Tools> {
  readonly text: string;
  readonly reasoning: string;
  /** Their inputs are as far as they have been written, and not yet validated. */
  readonly calls: readonly CallDelta<T>[];
}

/** All that a UI shows of a chat. Each change makes a new object, and the fields that did not change stay the same. */
export interface ChatState<T extends Tools = Tools> {
  /** A run is `'loading'` the model, `'reading'` the prompt, `'writing'` a turn or `'running'` its calls. */
  readonly status: 'idle' | 'loading' | 'reading' | 'writing' | 'running' | 'paused';
  readonly messages: readonly Message[];
  /**
   * The turn in progress. It goes away in the same change that adds the turn to `messages`, so a UI never shows both.
   * The text of a turn that failed stays here, beside `error`.
   */
  readonly draft: ChatDraft<T> | undefined;
  readonly pending: PendingCall<T> | undefined;
  /** Bytes of the model while `'loading'`, and tokens of the prompt while `'reading'`. */
  readonly progress: ReadingProgress | undefined;
  /** Why the last run failed. The next run clears it, and so does assigning `chat.messages`. */
  readonly error: ToolmaskError | undefined;
}

const EMPTY_DRAFT: ChatDraft = { text: '', reasoning: '', calls: Object.freeze([]) };

/** The draft after an event. It is the same object if the event adds nothing to a turn. */
export function draftAfter(draft: ChatDraft | undefined, event: RunEvent): ChatDraft | undefined {
  const before = draft ?? EMPTY_DRAFT;
  switch (event.type) {
    case 'text':
    case 'reasoning':
      return Object.freeze({ ...before, [event.type]: before[event.type] + event.text });
    case 'call-delta': {
      const { id, name, input } = event;
      const at = before.calls.findIndex((call) => call.id === id);
      const calls = before.calls.toSpliced(at < 0 ? before.calls.length : at, 1, { id, name, input });
      return Object.freeze({ ...before, calls: Object.freeze(calls) });
    }
    case 'retry':
      return undefined;
    default:
      return draft;
  }
}
