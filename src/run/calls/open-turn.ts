import type { FilledFields } from '../../template/filled-fields.js';
import type { AssistantMessage, Message, ToolMessage } from '../../template/messages.js';
import { type ChatHistory, saysTheSame } from '../history/chat-history.js';
import { type CallStage, type HistoryStep, withStage } from '../history/history.js';

/**
 * A turn whose calls are getting their results. The app may assign the history at any time, even while a handler runs,
 * so this class remembers no position in it. Before each change it finds the turn again, adopts what the app has
 * changed in it, and then writes the turn and its results back.
 */
export class OpenTurn {
  readonly #history: ChatHistory;
  readonly #ids: readonly string[];
  readonly #results: (ToolMessage | undefined)[];
  #message: Message;

  constructor(history: ChatHistory, { message, pairings }: HistoryStep) {
    this.#history = history;
    this.#message = message;
    this.#ids = pairings.map(({ call }) => call.id);
    this.#results = pairings.map(({ result }) => result);
  }

  /** The positions of the calls that have no result. */
  get unanswered(): number[] {
    return this.#results.flatMap((result, index) => (result ? [] : index));
  }

  /** Keeps what a call's fields have come to with that call. */
  fill(index: number, fields: FilledFields): void {
    const { others } = this.#takeOut();
    const calls = (this.#message as AssistantMessage).tool_calls ?? [];
    this.#message = { ...this.#message, tool_calls: calls.with(index, { ...calls[index], fields }) } as Message;
    this.#history.messages = [...others, ...this.#messages('queued', {})];
  }

  /** Puts the turn at the end of the history, with these results, and with the stage of its next call. */
  record(stage: CallStage | undefined, results: ResultsByPosition = {}): void {
    const { others } = this.#takeOut();
    this.#history.messages = [...others, ...this.#messages(stage, results)];
  }

  /**
   * Changes results and leaves the turn where it stands. This is for after an abort, when the history is the app's
   * again, so a turn that the app has removed is not put back.
   */
  amend(results: ResultsByPosition): void {
    const { others, at } = this.#takeOut();
    if (at >= 0) this.#history.messages = others.toSpliced(at, 0, ...this.#messages(undefined, results));
  }

  #messages(stage: CallStage | undefined, results: ResultsByPosition): Message[] {
    Object.assign(this.#results, results);
    this.#message = withStage(this.#message, this.unanswered[0], stage);
    return [this.#message, ...this.#results.flatMap((result) => result ?? [])];
  }

  /** Finds the turn in the history, adopts whatever the app has changed in it, and gives the other messages. */
  #takeOut(): { others: readonly Message[]; at: number } {
    const { messages } = this.#history;
    const at = messages.findLastIndex((message) => saysTheSame(message, this.#message));
    if (at < 0) return { others: messages, at };
    this.#message = messages[at];

    let end = at + 1;
    while (messages[end]?.role === 'tool') end++;
    const results = messages.slice(at + 1, end) as ToolMessage[];
    for (const [index, id] of this.#ids.entries()) {
      const found = results.findIndex((result) => result.tool_call_id === id);
      if (found >= 0) [this.#results[index]] = results.splice(found, 1);
    }
    return { others: messages.toSpliced(at, end - at, ...results), at };
  }
}

type ResultsByPosition = Readonly<Record<number, ToolMessage>>;
