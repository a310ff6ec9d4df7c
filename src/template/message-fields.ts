/**
 * Histories come from many libraries, and each keeps some of what was said in fields of its own: `parts`,
 * `function_call`, `images`. A template passes over what it does not know, so such a message would reach the model
 * empty. A field is therefore refused unless it is ours, says nothing to a model, or is one that the template uses.
 */
import { invalid } from './conversation.js';
import type { Message } from './messages.js';

/** What each role may have besides `role`, `content` and `name`. */
const ROLE_FIELDS: Readonly<Record<string, RegExp | undefined>> = {
  user: /^context$/,
  assistant: /^(tool_calls|refusal|fitted|asks)$|^reasoning|^thinking/,
  tool: /^(tool_?name|reply)$/i,
};
const ROLES = ['system', 'developer', 'user', 'assistant', 'tool'];

/** What apps and APIs record about a message. */
const BOOKKEEPING =
  /^(role|content|name|(uu|_)?id|key|type|date|time|timestamp|created|status|model|provider|usage|annotations|parsed)$|(Id|ID|_id|At|_at|[mM]eta(data)?|[rR]eason|Options|cache_control)$/;

/** A template that prints a placeholder for these still gets no media. */
const MEDIA = /^(image|audio|video)s?$/;

/** Fields in which even a flag or a number is part of what was said. In any other, it is bookkeeping. */
const ALWAYS_SAYS = /^(is_?error|prefix|partial|result|output|response|value)$/i;

function saysSomething(field: string, value: unknown): boolean {
  if (typeof value === 'string') return value !== '';
  if (typeof value !== 'object') return (value === true || typeof value === 'number') && ALWAYS_SAYS.test(field);
  if (value === null || value instanceof Date) return false;
  // A Blob or a Map has no keys of its own, and is not empty for that.
  return Object.keys(value).length > 0 || Symbol.toStringTag in value;
}

const ADVICE =
  "Put text and images in `content`, an assistant's calls in `tool_calls`, and the app's own data in `metadata`";

export function checkFields(
  messages: readonly Message[],
  isUsed: (role: string, field: string, value: unknown) => boolean,
): void {
  for (const [index, message] of messages.entries()) {
    const { role } = message;
    if (!ROLES.includes(role) && !isUsed(role, 'content', message.content)) {
      throw invalid(index, `has the role "${role}", which this template drops. Use one of ${ROLES.join(', ')}`);
    }
    for (const [field, value] of Object.entries(message)) {
      if (role === 'user' && field === 'context' && typeof value === 'object' && saysSomething(field, value)) {
        throw invalid(index, 'needs a string as its `context`. Write other values with JSON.stringify');
      }
      if (BOOKKEEPING.test(field) || ROLE_FIELDS[role]?.test(field) || !saysSomething(field, value)) continue;
      if (MEDIA.test(field) || !isUsed(role, field, value)) {
        throw invalid(index, `has \`${field}\`, which the model would not see. ${ADVICE}`);
      }
    }
  }
}
