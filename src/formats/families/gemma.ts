import { gap, literal, marker, sequence } from '../../automaton/grammar.js';
import { type Conversation, flatten, type TemplateMessage } from '../../template/conversation.js';
import type { Quirks } from '../../template/quirks.js';
import { type CallForm, type Family, type Format, NAME, objectIn } from '../format.js';
import { eachMessage, separateText } from '../quirks.js';

function gemmaCall(open: string, quote: string, close: string): CallForm {
  const input = objectIn({ strings: { quote }, bareKeys: true, keywords: 'json', spaced: false });
  return { call: [marker(open), literal('call:'), NAME, input, marker(close)], separator: gap() };
}

export const GEMMA_4: Format<'gemma-4'> = {
  name: 'gemma-4',
  signs: { has: ['<|tool_call>call:'] },
  forms: [gemmaCall('<|tool_call>', '<|"|>', '<tool_call|>')],
  reasoning: { open: sequence(marker('<|channel>'), literal('thought')), close: marker('<channel|>') },
  stop: ['<|tool_response>', '<turn|>'],
};

/** After a turn with both text and calls, Gemma 4's templates close the model's turn and open no other. */
const finish = (prompt: string): string => (prompt.endsWith('<turn|>\n') ? `${prompt}<|turn>model\n` : prompt);

/** The revisions of Gemma 4's template that take calls and results in OpenAI's shape. */
export const NEWER_GEMMA_4: Family = {
  signs: { has: ["'<|tool_call>call:'", '{#- OpenAI Chat Completions:'] },
  quirks: { finish },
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

export const OLDER_GEMMA_4: Family = {
  signs: { has: ["'<|tool_call>call:'"] },
  quirks: {
    finish,
    adapt: gatherModelTurns,
    beyondServer: {
      adapt: (conversation) => ({ ...conversation, messages: conversation.messages.flatMap(separateText) }),
    },
  },
};

/** A result must name its tool. The probes leave the name out, so they miss that arguments have to be objects. */
const namedResults: Quirks = {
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

export const FUNCTION_GEMMA: Format<'functiongemma'> = {
  name: 'functiongemma',
  signs: { has: ['<start_function_call>'] },
  forms: [gemmaCall('<start_function_call>', '<escape>', '<end_function_call>')],
  stop: ['<start_function_response>'],
  quirks: namedResults,
};

/** A user's turn is one part that carries the languages: its own, else the variables', else llama.cpp's default. */
export const TRANSLATE_GEMMA: Family = {
  signs: { has: ['source_lang_code', 'target_lang_code'] },
  quirks: {
    adapt: eachMessage((message, { variables }) => {
      const text = flatten(message.content);
      if (message.role !== 'user') return { ...message, content: text };
      const own = Array.isArray(message.content) ? message.content[0] : message;
      const codes = ['source_lang_code', 'target_lang_code'].map((key) => [key, own[key] ?? variables[key] ?? 'en-GB']);
      return { ...message, content: [{ type: 'text', text, ...Object.fromEntries(codes) }] };
    }),
  },
};
