import { computed } from '@preact/signals';
import { type Tools, tool } from 'toolmask';
import { addTask, deleteTask, MAX_TITLE_LENGTH, PRIORITIES, setDone, tasks } from './tasks.js';

// Descriptions are short because each word is part of every prompt, and a CPU reads prompts slowly.
const generalTools = {
  add_task: tool({
    description: 'Adds a new task.',
    input: {
      type: 'object',
      properties: { title: { type: 'string', maxLength: MAX_TITLE_LENGTH }, priority: { enum: PRIORITIES } },
      required: ['title'],
    },
    execute: async ({ title, priority = 'normal' }) => `Added "${await addTask(title, priority)}".`,
  }),
  list_tasks: tool({
    description: 'Lists the tasks.',
    execute: () => tasks.value,
  }),
};

/** The titles on the list are an enum, so the mask lets the model name only a task that exists. */
function toolsFor(titles: string[]): Tools {
  const input = { type: 'object', properties: { title: { enum: titles } }, required: ['title'] } as const;
  return {
    complete_task: tool({
      description: 'Marks a task as done.',
      input,
      execute: async ({ title }) => {
        await setDone(title, true);
        return `Marked "${title}" as done.`;
      },
    }),
    delete_task: tool({
      description: 'Deletes a task.',
      input,
      needsApproval: true,
      execute: async ({ title }) => {
        await deleteTask(title);
        return `Deleted "${title}".`;
      },
    }),
  };
}

/** The tools that change come last, so that the start of the prompt stays in the engine's cache. */
export const taskTools = computed<Tools>(() => {
  const titles = tasks.value.map((task) => task.title);
  return titles.length === 0 ? generalTools : { ...generalTools, ...toolsFor(titles) };
});

/** The reason that the model is given when the user denies a deletion. */
export const DECLINED = 'The user chose to keep this task.';
