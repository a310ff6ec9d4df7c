import { checkShapes, stringify } from '../../template/conversation.js';
import type { AssistantMessage, Message } from '../../template/messages.js';
import { type ChatTemplate, checkConversation } from '../../template/template.js';
import { checkMessages } from './check-messages.js';

/**
 * A chat's messages, which both its runs and the app change. Runs use the `messages` setter. The app's changes go
 * through `assign`, which checks them, and which tells a live run if the message that it is answering has gone. Each
 * change makes a new array, so that a UI can compare by identity.
 */
export class ChatHistory {
  /**
   * The confidence of each of the last turn's calls, by id. Messages have no field for it, yet it must outlast a pause.
   */
  confidences: ReadonlyMap<string, number> = new Map();
  /** Undefined until a model has loaded, and until then only the messages' shape can be checked. */
  template: ChatTemplate | undefined;
  onChange: (by: 'run' | 'app') => void = () => {};
  /** True while a run has taken the last answer out in order to write it again, and has added nothing yet. */
  isReplacing = false;
  #messages: readonly Message[] = [];
  #watched?: { message: Message; onGone(): void };

  constructor(template: ChatTemplate | undefined, messages: readonly Message[]) {
    this.template = template;
    this.assign(messages);
  }

  get messages(): readonly Message[] {
    return this.#messages;
  }

  /** For runs. The app's messages go through `assign`. */
  set messages(messages: readonly Message[]) {
    if (messages.length > this.#messages.length) this.isReplacing = false;
    this.#messages = messages;
    this.onChange('run');
  }

  /**
   * Takes the app's messages. Runs and the context window know messages by identity, so where the app gives an equal
   * copy of one, as a UI's store does, the original is kept.
   */
  assign(assigned: readonly Message[]): void {
    checkMessages(assigned);
    if (this.template) checkConversation(this.template, assigned);
    else checkShapes(assigned);
    const before = this.messages;
    const after = assigned.map((message, index) => {
      const earlier = before[index];
      return earlier && earlier !== message && stringify(earlier) === stringify(message) ? earlier : message;
    });

    if (assigned === before || !isSameList(before, after)) this.#messages = after;

    const watched = this.#watched;
    if (watched && !assigned.includes(watched.message)) {
      const successor = successorOf(watched.message, before, after);
      if (successor) watched.message = successor;
      else watched.onGone();
    }
    this.onChange('app');
  }

  /** Calls `onGone` if the app removes or rewrites this message. Returns a function that cancels this. */
  watch(message: Message | undefined, onGone: () => void): () => void {
    this.#watched = message && { message, onGone };
    return () => {
      this.#watched = undefined;
    };
  }
}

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
