import type { ChatOptions } from 'toolmask';
import { taskTools } from '../tasks/tools.js';

const SYSTEM =
  "You keep the user's to-do list. Call a tool for each thing that the user asks for or reports. Never ask for details. Reply in one short sentence.";

/** All that decides what the model does. The benchmark runs these very options. */
export const ASSISTANT: ChatOptions = {
  system: SYSTEM,
  tools: taskTools,
  temperature: 0,
  thinking: false,
  maxTokens: 1024,
};
