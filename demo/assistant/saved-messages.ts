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

const toolCall = z.looseObject({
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

/** A call that release 1.0 or 2.0 saved, and that has still to run, must fit today's tools. */
export function withCurrentTools(history: readonly Message[]): Message[] {
  const answered = new Set(history.map((message) => message.role === 'tool' && message.tool_call_id));
  return history.map((message) => {
    if (message.role !== 'assistant' || !message.tool_calls) return message;
    return { ...message, tool_calls: message.tool_calls.map((call) => (answered.has(call.id) ? call : updated(call))) };
  });
}

const RENAMED: Readonly<Record<string, [name: string, input?: object]>> = {
  complete_task: ['mark_task_done'],
  add_task: ['add_new_task'],
  add_high_priority_task: ['add_new_task', { priority: 'high' }],
  add_low_priority_task: ['add_new_task', { priority: 'low' }],
};
const TAKE_SEVERAL = ['mark_task_done', 'mark_task_not_done', 'delete_task'];

function updated(call: ToolCall): ToolCall {
  const [name, added] = RENAMED[call.function.name] ?? [call.function.name];
  const input = { ...JSON.parse(String(call.function.arguments)), ...added };
  if (TAKE_SEVERAL.includes(name)) input.title = [input.title].flat();
  return { ...call, function: { name, arguments: JSON.stringify(input) } };
}
