/** Families that differ in where earlier reasoning goes, or in how reasoning is switched. */
import { type Conversation, flatten, type TemplateMessage, type TemplatePart } from '../../template/conversation.js';
import type { Quirks } from '../../template/quirks.js';
import { eachMessage } from '../quirks.js';

/** Reasoning is a typed block. A turn with no text needs an empty text block, or the template refuses it. */
export const ministral: Quirks = {
  adapt: eachMessage((message) => {
    if (message.role !== 'system' && message.role !== 'assistant') return message;
    const { reasoning_content: thinking, content = '', ...rest } = message;
    const blocks: TemplatePart[] = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    return { ...rest, content: thinking ? [{ type: 'thinking', thinking }, ...blocks] : blocks };
  }),
};

/** A template with no place for reasoning would print its block, as nothing, instead of the text. */
export const devstral: Quirks = {
  ...ministral,
  beyondServer: { adapt: eachMessage(({ reasoning_content: _, ...message }) => message) },
};

/** For a template that reads earlier reasoning from another field. */
export const reasoningAs = (field: string): Quirks => ({
  adapt: eachMessage((message) => ({ ...message, [field]: message.reasoning_content ?? message[field] })),
});

export const lfm2 = reasoningAs('thinking');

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

/** GPT-OSS shows the text beside a call as reasoning, and drops all reasoning that comes before an answer. */
function keepTextBesideCalls(conversation: Conversation): Conversation {
  const lastAnswer = conversation.messages.findLastIndex(({ role, tool_calls }) => role === 'assistant' && !tool_calls);
  const messages = conversation.messages.flatMap((message, index) => {
    if (index < lastAnswer) return separateText(message);
    const { reasoning_content: reasoning, tool_calls, content } = message;
    const text = flatten(content);
    return reasoning && tool_calls && text ? { ...message, reasoning_content: `${reasoning}\n\n${text}` } : message;
  });
  return { ...conversation, messages };
}

/** The template refuses a call that has both reasoning and text, so the text joins the reasoning. */
export const gptOss: Quirks = {
  developerRole: true,
  adapt: eachMessage((message) => {
    const { reasoning_content: thinking, tool_calls, content } = message;
    return thinking ? { ...message, thinking, content: tool_calls ? undefined : content } : message;
  }),
  beyondServer: { adapt: keepTextBesideCalls },
};

/** For templates that ignore `enable_thinking`, and have a switch of their own. */
function whenThinkingIs(enabled: boolean, change: (conversation: Conversation) => Partial<Conversation>): Quirks {
  const adapt = (conversation: Conversation) =>
    conversation.variables.enable_thinking === enabled ? { ...conversation, ...change(conversation) } : conversation;
  return { beyondServer: { adapt } };
}

export const granite3 = whenThinkingIs(true, ({ variables }) => ({ variables: { thinking: true, ...variables } }));

export const seedOss = whenThinkingIs(false, ({ variables }) => ({ variables: { thinking_budget: 0, ...variables } }));

/** The template reads the switch from the text, and removes it. */
export const nemotronNano2 = whenThinkingIs(
  false,
  eachMessage((message) =>
    message.role === 'user' ? { ...message, content: `${flatten(message.content)}/no_think` } : message,
  ),
);
