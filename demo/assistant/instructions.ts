import type { ChatOptions, Message } from 'toolmask';
import { taskTools } from '../tasks/tools.js';

const SYSTEM =
  "You keep the user's to-do list. Call a tool for each thing that the user asks for or reports. Never ask for details. Reply in one short sentence.";

export function lastRequest(messages: readonly Message[]): string {
  const content = messages.findLast(({ role }) => role === 'user')?.content;
  return typeof content === 'string' ? content : '';
}

/** All that decides what the model does. The benchmark runs these very options. */
export const ASSISTANT: ChatOptions = {
  system: SYSTEM,
  tools: ({ messages }) => taskTools(lastRequest(messages)),
  temperature: 0,
  thinking: false,
  maxTokens: 1024,
};
