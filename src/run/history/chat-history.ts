import { checkShapes, stringify } from '../../template/conversation.js';
import type { AssistantMessage, Message } from '../../template/messages.js';
import type { Certainty } from '../events.js';
import type { ModelInternals } from '../model-internals.js';
import { checkMessages } from './check-messages.js';

/**
 * A chat's messages, which both its runs and the app change. Runs use the `messages` setter. The app's changes go
 * through `assign`, which checks them, and which tells the runs if their conversation has gone. Each
 * change makes a new array, so that a UI can compare by identity.
 */
export class ChatHistory {
  /**
   * How sure the chat was of each of the last turn's calls, by id. Messages have no field for it, yet it must outlast a pause.
   */
  certainties: ReadonlyMap<string, Certainty> = new Map();
  /** Undefined until a model has loaded, and until then only the messages' shape can be checked. */
  model: ModelInternals | undefined;
  onChange: (by: 'run' | 'app') => void = () => {};
  /** Called when the app has assigned another conversation, or has taken away the request that is being answered. */
  onLeave: () => void = () => {};
  #saved: readonly Message[] = [];
  #messages: readonly Message[] = [];
  #replaced?: Message;
  #watched?: Watch;

  constructor(model: ModelInternals | undefined, messages: readonly Message[]) {
    this.model = model;
    this.assign(messages);
  }

  /** The messages as the app has them. An answer that is being written again stays here until it is replaced. */
  get saved(): readonly Message[] {
    return this.#saved;
  }

  /** The messages that runs work with, which lack such an answer. */
  get messages(): readonly Message[] {
    return this.#messages;
  }

  /** For runs. The app's messages go through `assign`. */
  set messages(messages: readonly Message[]) {
    if (turnsIn(messages) > turnsIn(this.#messages)) this.#replaced = undefined;
    if (!this.#replaced) this.#saved = messages;
    else if (messages !== this.#messages) this.#saved = [...messages, this.#replaced];
    this.#messages = messages;
    this.onChange('run');
  }

  /** Whether a run is writing the last answer again, and has added nothing yet. */
  get isReplacing(): boolean {
    return this.#replaced !== undefined;
  }

  /** Hides an answer from runs, until one of them adds a turn in its place. */
  replace(answer: Message | undefined): void {
    this.#replaced = answer;
    this.#messages = answer ? this.#saved.filter((message) => message !== answer) : this.#saved;
  }

  /** Shows runs that answer again, if nothing has taken its place. */
  restore(): void {
    if (!this.#replaced) return;
    this.replace(undefined);
    this.onChange('run');
  }

  /**
   * Takes the app's messages. Runs and the context window know messages by identity, so where the app gives an equal
   * copy of one, as a UI's store does, the original is kept.
   */
  assign(assigned: readonly Message[]): void {
    checkMessages(assigned);
    if (this.model) this.model.work.checkConversation(this.model.template, assigned);
    else checkShapes(assigned);
    const before = this.#saved;
    const after = assigned.map((message, index) => {
      const earlier = before[index];
      return earlier && earlier !== message && stringify(earlier) === stringify(message) ? earlier : message;
    });
    if (assigned === before || !isSameList(before, after)) this.#saved = after;

    const follow = (message: Message) => (assigned.includes(message) ? message : successorOf(message, before, after));
    const wasReplacing = this.isReplacing;
    this.replace(this.#replaced && follow(this.#replaced));
    const isAnsweredByApp = wasReplacing && !this.isReplacing && after.at(-1)?.role === 'assistant';

    const anchor = this.#watched?.message ?? before.findLast(isSaid);
    const successor = anchor && follow(anchor);
    const hasLeft = isAnsweredByApp || (anchor ? !successor : after.some(isSaid));
    if (this.#watched?.message) this.#watched.message = hasLeft ? undefined : successor;
    if (hasLeft) this.onLeave();
    this.onChange('app');
  }

  /** Follows the message that a run is answering through the app's changes, until the next call. */
  watch(message: Message | undefined): Readonly<Watch> {
    this.#watched = { message };
    return this.#watched;
  }
}

interface Watch {
  /** The message as the history now has it. It is undefined once the app has removed or reworded it. */
  message: Message | undefined;
}

const isSaid = ({ role }: Message) => role === 'user' || role === 'assistant';

const turnsIn = (messages: readonly Message[]) => messages.filter(({ role }) => role === 'assistant').length;

export const isSameList = (one: readonly Message[], other: readonly Message[]): boolean =>
  one.length === other.length && one.every((message, index) => message === other[index]);

/**
 * Finds the copy of `message` among the messages that the app has assigned, such as one that has gained a field. An
 * earlier message with the same words, or one in another conversation, does not count.
 */
function successorOf(message: Message, before: readonly Message[], after: readonly Message[]): Message | undefined {
  const at = before.findLastIndex((each) => saysTheSame(each, message));
  const earlier = new Set(before.slice(0, at));
  const found = after.findLastIndex((each) => !earlier.has(each) && saysTheSame(each, message));
  // A reply that this chat never had shows that the messages are another conversation's.
  const isForeign = (each: Message) =>
    each.role === 'assistant' && !before.slice(at).some((known) => saysTheSame(known, each));
  return found < 0 || after.slice(found + 1).some(isForeign) ? undefined : after[found];
}

const callsOf = (message: Message) =>
  (message as AssistantMessage).tool_calls?.map(({ id, function: called }) => [id, called.name, called.arguments]);

/** Whether two messages differ at most in fields that hold no words, such as those that an app adds for itself. */
export function saysTheSame(one: Message, other: Message): boolean {
  const words = (message: Message) => stringify(callsOf(message) ?? message.content);
  return one.role === other.role && words(one) === words(other);
}
