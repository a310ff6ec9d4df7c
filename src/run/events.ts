import type { ToolmaskError } from '../errors.js';
import type { HasFields, ToolInput, ToolRaw, Tools } from '../plan/tools/tool.js';
import type { Question } from '../template/filled-fields.js';
import type { Message } from '../template/messages.js';
import type { Stream } from './async/stream.js';
import type { ReadingProgress, Usage } from './engine.js';

/** A value that is still being written: any key may be missing, and the last string may grow. */
export type DeepPartial<T> = T extends readonly (infer Item)[]
  ? DeepPartial<Item>[]
  : T extends object
    ? { [Key in keyof T]?: DeepPartial<T[Key]> }
    : T;

/**
 * The union of an object type's values. The detour through `infer` lets the events of any tools be assigned to a plain
 * `RunEvent`.
 */
type OneOf<ByName> = ByName extends infer Same ? Same[keyof Same] : never;

/** Another choice that a message may have needed. A `name` of `null` stands for no tool. */
export interface Alternative {
  name: string | null;
  chance: number;
}

/** How sure a chat is of a call. */
export interface Certainty {
  /**
   * From 0 to 1. In a chat that has examples, for the first call after a message: the chance that its tool is the right
   * one. Otherwise: how likely the model itself found the call, with no mask.
   */
  confidence: number;
  /** The next likeliest choices, the best first. Only such a first call has them. */
  alternatives?: readonly Alternative[];
}

/** A valid call. `input` is what `execute` gets, with the schema library's defaults and transforms applied. */
export type Call<T extends Tools = Tools> = OneOf<{
  [Name in keyof T]-?: { id: string; name: Name & string; input: ToolInput<NonNullable<T[Name]>> } & Certainty;
}>;

/** A field has a JSON copy of its value. While there is a `question`, some are still missing. */
type Waiting<Of, WithFields = HasFields<Of>> = WithFields extends true
  ? { input: ToolInput<Of>; question?: undefined } | { input: Partial<ToolInput<Of>>; question: Question }
  : { input: ToolRaw<Of>; question?: undefined };

/**
 * A call that waits for the app, or with a `question`, for the user's next message. `input` is what the model wrote,
 * before a schema library's defaults and transforms.
 */
export type PendingCall<T extends Tools = Tools> = OneOf<{
  [Name in keyof T]-?: { id: string; name: Name & string } & Waiting<NonNullable<T[Name]>> & Partial<Certainty>;
}>;

/** A call that is still being written. */
export type CallDelta<T extends Tools = Tools> = OneOf<{
  [Name in keyof T]-?: { id: string; name: Name & string; input: DeepPartial<ToolRaw<NonNullable<T[Name]>>> };
}>;

/** What came of a call. The error's code is `tool-failed`, `denied`, `repetition`, or `aborted` if the call was cancelled. */
export type CallOutcome = { output: unknown; error?: undefined } | { output?: undefined; error: ToolmaskError };

/** What the prompt leaves out from now on, in order to fit. The history keeps it all. */
export type OverflowEvent =
  /** The exchanges before `chat.messages[dropped]`. */
  | { type: 'overflow'; dropped: number }
  /** A part of the result `chat.messages[index]`: the model gets `shown` characters in the place of `total`. */
  | { type: 'shortened'; id: string; name: string; index: number; shown: number; total: number };

/** What a run reports as it goes. Later releases may add event types. */
export type RunEvent<T extends Tools = Tools> =
  /** The model is reading a turn's prompt, or before that a chat's examples. `done` starts at the tokens that were cached, and ends at `total`. */
  | ({ type: 'progress' } & ReadingProgress)
  | { type: 'text'; text: string }
  | { type: 'reasoning'; text: string }
  | ({ type: 'call-delta' } & CallDelta<T>)
  | ({ type: 'call' } & Call<T>)
  /** A handler is about to run. If these messages are saved, a reload will not run it again. */
  | { type: 'call-start'; id: string; name: Call<T>['name']; messages: readonly Message[] }
  | ({ type: 'result'; id: string; name: Call<T>['name'] } & CallOutcome)
  /** The turn is tried again: discard its events. */
  | { type: 'retry'; error: ToolmaskError }
  | OverflowEvent
  /** The history has gained an answer, a result or a call that waits: the point to save it. */
  | { type: 'turn-end'; messages: readonly Message[] };

/** How a run ended, and what it did. */
export interface RunResult<T extends Tools = Tools> {
  status: 'answered' | 'refused' | 'paused' | 'aborted' | 'failed';
  /** The last turn's text, kept even if partial. */
  text: string;
  /** The run's valid calls, in order. If the run is paused, the last one waits, and has neither `output` nor `error`. */
  calls: (Call<T> & { output?: unknown; error?: ToolmaskError })[];
  /** Summed over turns and retries. */
  usage: Usage;
  /** Set when the status is `'failed'`. */
  error?: ToolmaskError;
}

/**
 * The work that one `send`, `regenerate`, `approve`, `deny` or `answer` starts. Iterate it for its events, or only
 * await its `result`, which never rejects. Leaving a loop over it does not abort it.
 */
export type Run<T extends Tools = Tools> = Stream<RunEvent<T>, RunResult<T>>;
