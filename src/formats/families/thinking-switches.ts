/** Templates that ignore `enable_thinking`, and have a switch of their own for reasoning. */
import { type Conversation, flatten } from '../../template/conversation.js';
import type { Quirks } from '../../template/quirks.js';
import type { Family } from '../format.js';
import { eachMessage } from '../quirks.js';

function whenThinkingIs(enabled: boolean, change: (conversation: Conversation) => Partial<Conversation>): Quirks {
  const adapt = (conversation: Conversation) =>
    conversation.variables.enable_thinking === enabled ? { ...conversation, ...change(conversation) } : conversation;
  return { beyondServer: { adapt } };
}

export const GRANITE_3_THINKING: Family = {
  signs: { has: ['<|start_of_role|>', 'elif thinking'] },
  quirks: whenThinkingIs(true, ({ variables }) => ({ variables: { thinking: true, ...variables } })),
};

export const SEED_OSS: Family = {
  signs: { has: ['<seed:think>', 'thinking_budget'] },
  quirks: whenThinkingIs(false, ({ variables }) => ({ variables: { thinking_budget: 0, ...variables } })),
};

/** The template reads the switch from a user's text, and removes it. */
export const NEMOTRON_NANO_2: Family = {
  signs: { has: ['<SPECIAL_10>', '/no_think'] },
  quirks: whenThinkingIs(
    false,
    eachMessage((message) =>
      message.role === 'user' ? { ...message, content: `${flatten(message.content)}/no_think` } : message,
    ),
  ),
};
