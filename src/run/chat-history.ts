import { stringify } from '../template/conversation.js';
import type { AssistantMessage, Message } from '../template/messages.js';
import { type ChatTemplate, checkConversation } from '../template/template.js';
import { checkMessages } from './history.js';

/** A chat's messages, which both its runs and the app change. Each change makes a new array, so a UI can compare. */
export class ChatHistory {
  messages: readonly Message[] = [];
  readonly #template: ChatTemplate;
  #watched?: { message: Message; onGone(): void };

  constructor(template: ChatTemplate, messages: readonly Message[]) {
    this.#template = template;
    this.assign(messages);
  }

  /**
   * Takes the app's messages. Runs and the context window know messages by identity, so where the app gives a copy, as
   * a store does, the original stays.
   */
  assign(assigned: readonly Message[]): void {
    checkConversation(this.#template, checkMessages(assigned));
    const before = this.messages;
    this.messages = assigned.map((message, index) => {
      const earlier = before[index];
      return earlier && earlier !== message && stringify(earlier) === stringify(message) ? earlier : message;
    });

    const watched = this.#watched;
    if (!watched || assigned.includes(watched.message)) return;
    const successor = successorOf(watched.message, before, this.messages);
    if (successor) watched.message = successor;
    else watched.onGone();
  }

  /** Calls `onGone` if the app removes or rewrites this message. Returns a function that cancels this. */
  watch(message: Message | undefined, onGone: () => void): () => void {
    this.#watched = message && { message, onGone };
    return () => {
      this.#watched = undefined;
    };
  }
}

/** The copy of `message` among the messages that the app assigned. The same words elsewhere must not pass for it. */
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
