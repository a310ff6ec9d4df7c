/** The pieces from which families build their quirks. */
import { type Conversation, flatten, type TemplateMessage } from '../template/conversation.js';
import type { Quirks } from '../template/quirks.js';

/** A quirk that changes each message on its own. */
export function eachMessage(change: (message: TemplateMessage, conversation: Conversation) => TemplateMessage) {
  return (conversation: Conversation): Conversation => ({
    ...conversation,
    messages: conversation.messages.map((message) => change(message, conversation)),
  });
}

/** For a template that reads earlier reasoning from another field. */
export const reasoningAs = (field: string): Quirks => ({
  adapt: eachMessage((message) => ({ ...message, [field]: message.reasoning_content ?? message[field] })),
});

/** Text sent with calls gets a message of its own. */
export function separateText(message: TemplateMessage): TemplateMessage[] {
  const { role, content, tool_calls } = message;
  return tool_calls && flatten(content).trim()
    ? [
        { role, content },
        { ...message, content: '' },
      ]
    : [message];
}
