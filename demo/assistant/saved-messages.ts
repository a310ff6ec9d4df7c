import type { Message } from 'toolmask';
import * as z from 'zod/mini';

const jsonText = z.string().check(
  z.refine((text) => {
    try {
      JSON.parse(text);
      return true;
    } catch {
      return false;
    }
  }),
);

const toolCall = z.object({
  id: z.string(),
  type: z.literal('function'),
  function: z.object({ name: z.string(), arguments: jsonText }),
});

/** The part of OpenAI's message format that this chat writes. */
export const savedMessages: z.ZodMiniType<readonly Message[]> = z.array(
  z.discriminatedUnion('role', [
    z.object({ role: z.literal('user'), content: z.string() }),
    z.object({
      role: z.literal('assistant'),
      content: z.nullish(z.string()),
      reasoning_content: z.optional(z.string()),
      tool_calls: z.optional(z.array(toolCall)),
    }),
    z.object({ role: z.literal('tool'), tool_call_id: z.string(), content: z.string() }),
  ]),
);
