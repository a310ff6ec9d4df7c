import type { Message, ToolCall } from 'toolmask';
import * as z from 'zod/mini';

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

const jsonText = z.string().check(z.refine(isJson));

const toolCall = z.object({
  id: z.string(),
  type: z.literal('function'),
  function: z.object({ name: z.string(), arguments: jsonText }),
});

/** The part of OpenAI's message format that this chat writes. */
export const savedMessages: z.ZodMiniType<readonly Message[]> = z.array(
  z.discriminatedUnion('role', [
    z.looseObject({ role: z.literal('user'), content: z.string() }),
    z.looseObject({
      role: z.literal('assistant'),
      content: z.nullish(z.string()),
      reasoning_content: z.optional(z.string()),
      tool_calls: z.optional(z.array(toolCall)),
      stopped: z.optional(z.boolean()),
    }),
    z.looseObject({ role: z.literal('tool'), tool_call_id: z.string(), content: z.string() }),
  ]),
);

/** A call that release 1.0 saved, and that has still to run, must fit today's tools. */
export function withCurrentTools(history: readonly Message[]): Message[] {
  const answered = new Set(history.map((message) => message.role === 'tool' && message.tool_call_id));
  return history.map((message) => {
    if (message.role !== 'assistant' || !message.tool_calls) return message;
    return { ...message, tool_calls: message.tool_calls.map((call) => (answered.has(call.id) ? call : updated(call))) };
  });
}

function updated(call: ToolCall): ToolCall {
  if (call.function.name === 'complete_task')
    return { ...call, function: { ...call.function, name: 'mark_task_done' } };
  if (call.function.name !== 'add_task') return call;
  const { priority = 'normal', ...input } = JSON.parse(String(call.function.arguments)) ?? {};
  const name = priority === 'normal' ? 'add_new_task' : `add_${priority}_priority_task`;
  return { ...call, function: { name, arguments: JSON.stringify(input) } };
}
