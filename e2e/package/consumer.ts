// What a user's compiler must accept, and refuse, with only the published declarations.
import { createChat, loadModel, type ToolmaskError, tool } from 'toolmask';
import { compileSchema } from 'toolmask/core';
import { useChat } from 'toolmask/react';
import { z } from 'zod';

export * as fields from 'toolmask/fields';
export * as mcp from 'toolmask/mcp';
export * as openai from 'toolmask/openai';
export * as select from 'toolmask/select';
export * as scripted from 'toolmask/test';

const weather = tool({
  input: z.object({ city: z.string() }),
  // @ts-expect-error: the input has no such key
  execute: ({ city, country }) => city.toUpperCase() + country,
  toModelOutput: (report) => report.trim(),
});

const model = await loadModel('model.gguf');
for await (const event of model.chat({ tools: { weather } }).send('Hello')) {
  if (event.type === 'call') event.input.city satisfies string;
  if (event.type === 'retry') event.error satisfies ToolmaskError;
}
const chat = createChat((options) => loadModel('model.gguf', options), { tools: { weather } });
export const useCity = (): string | undefined => useChat(chat).pending?.input.city;
compileSchema({ type: 'string' }).validate(1)[0].pointer satisfies string;
