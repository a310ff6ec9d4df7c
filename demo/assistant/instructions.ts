import type { ChatOptions } from 'toolmask';
import { tasks } from '../tasks/tasks.js';
import { tools } from '../tasks/tools.js';
import { taughtFor, withCorrections } from './corrections.js';

/** All that decides what the model does. The benchmark runs these very options. */
export const ASSISTANT: ChatOptions<typeof tools> = {
  system:
    "You keep the user's to-do list. Call a tool for each thing that the user asks for or reports. Otherwise reply in one short sentence.",
  tools: () => withCorrections(tools),
  noToolExamples: () => [
    'how do I get a wine stain out?',
    'I had a long day',
    'what can you do?',
    'what is 12 plus 30',
    'cuéntame un chiste',
    'consigliami un film',
    'that will be all, good night',
    ...taughtFor(null),
  ],
  context: () => ({ today: new Date().toDateString(), tasksToDo: tasks.value.filter(({ done }) => !done).length }),
  thinking: false,
  maxTokens: 1024,
};
