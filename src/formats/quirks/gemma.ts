import { type Conversation, flatten, type TemplateMessage } from '../../template/conversation.js';
import type { Quirks } from '../../template/quirks.js';
import { eachMessage } from '../quirks.js';
import { separateText } from './reasoning.js';

/** After a turn with both text and calls, the template closes the model's turn and opens no other. */
export const gemma4: Quirks = {
  finish: (prompt) => (prompt.endsWith('<turn|>\n') ? `${prompt}<|turn>model\n` : prompt),
};

function parseIfJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Calls, their results and the answer that follows become one message. Text sent with the calls has no place in it. */
function gatherModelTurns(conversation: Conversation): Conversation {
  const messages: TemplateMessage[] = [];
  let open: (TemplateMessage & { tool_responses?: unknown[] }) | undefined;
  for (const message of conversation.messages) {
    const { role, content, tool_calls, reasoning_content } = message;
    if (open && role === 'tool') {
      open.tool_responses ??= [];
      const name = open.tool_calls?.[open.tool_responses.length]?.function.name ?? message.tool_call_id;
      open.tool_responses.push({ name, response: typeof content === 'string' ? parseIfJson(content) : content });
    } else if (open && role === 'assistant' && !tool_calls && content) {
      open.content = content;
      open = undefined;
    } else {
      open = role === 'assistant' && tool_calls ? { role, tool_calls, reasoning_content } : undefined;
      messages.push(open ?? message);
    }
  }
  return { ...conversation, messages };
}

export const olderGemma4: Quirks = {
  ...gemma4,
  adapt: gatherModelTurns,
  beyondServer: {
    adapt: (conversation) => ({ ...conversation, messages: conversation.messages.flatMap(separateText) }),
  },
};

/** A result must name its tool. The probes leave the name out, so they miss that arguments have to be objects. */
export const functionGemma: Quirks = {
  beyondServer: {
    caps: { objectArguments: true },
    adapt(conversation) {
      const names = new Map<unknown, string>();
      return eachMessage((message) => {
        for (const call of message.tool_calls ?? []) names.set(call.id, call.function.name);
        return message.role === 'tool' ? { name: names.get(message.tool_call_id), ...message } : message;
      })(conversation);
    },
  },
};

/** A user's turn is one part that carries the languages: its own, else the variables', else llama.cpp's default. */
export const translateGemma: Quirks = {
  adapt: eachMessage((message, { variables }) => {
    const text = flatten(message.content);
    if (message.role !== 'user') return { ...message, content: text };
    const own = Array.isArray(message.content) ? message.content[0] : message;
    const codes = ['source_lang_code', 'target_lang_code'].map((key) => [key, own[key] ?? variables[key] ?? 'en-GB']);
    return { ...message, content: [{ type: 'text', text, ...Object.fromEntries(codes) }] };
  }),
};
