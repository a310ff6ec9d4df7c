import type { Conversation, TemplateMessage } from '../template/conversation.js';

/** A quirk that changes each message on its own. */
export function eachMessage(change: (message: TemplateMessage, conversation: Conversation) => TemplateMessage) {
  return (conversation: Conversation): Conversation => ({
    ...conversation,
    messages: conversation.messages.map((message) => change(message, conversation)),
  });
}
