// After a change, even of one word, run `npm run bench -- assistant --set tuning --redo`.
import { tool } from 'toolmask';
import { changedPriority } from './asked-priority.js';
import { checkedAgainst, hint, isInDoubt, SURE_ENOUGH } from './doubt.js';
import { findTask } from './find-task.js';
import { planAddition } from './plan-addition.js';
import { PRIORITIES, type Task } from './task.js';
import { addTask, deleteTask, tasks, updateTask } from './tasks.js';

const title = { type: 'string' } as const;
const priority = { enum: PRIORITIES } as const;
const oneTask = { type: 'object', properties: { title }, required: ['title'] } as const;

/** The one task that a name stands for. The error is worded for both the user and the model. */
function named(name: string): Task {
  const found = findTask(name, tasks.value).tasks;
  if (found.length === 1) return found[0];
  if (found.length === 0) throw new Error(`There is no task "${name}" on the list.`);
  throw new Error(`"${name}" could be ${found.map((task) => `"${task.title}"`).join(' or ')}. Which one?`);
}

/** A call that will fail is not worth a question. */
const namesOneTask = ({ title }: { title: string }): boolean => findTask(title, tasks.value).tasks.length === 1;

async function mark(name: string, done: boolean): Promise<string> {
  const task = named(name);
  const state = done ? 'done' : 'not done';
  if (task.done === done) throw new Error(`"${task.title}" is already marked as ${state}.`);
  await updateTask(task.title, { done });
  return `Marked "${task.title}" as ${state}.`;
}

/** Each priority has a tool of its own. As an argument, one task's priority spreads to the others in the message. */
function adding(priority: Task['priority'], description: string, request: string) {
  let isUnsure = false;
  const plan = (title: string) => planAddition({ title, priority }, request, tasks.value, isUnsure);
  return tool({
    description,
    input: oneTask,
    needsApproval({ title }, { confidence }) {
      isUnsure = confidence < SURE_ENOUGH;
      const { action } = plan(title);
      return action === 'update' || (action === 'add' && isUnsure);
    },
    async execute({ title }) {
      const { action, task } = plan(title);
      switch (action) {
        case 'add': {
          const correction = task.priority === priority ? '' : ' It has normal priority, since no other was asked for.';
          return `Added "${(await addTask(task)).title}".${correction}`;
        }
        case 'update':
          await updateTask(task.title, task);
          return `"${task.title}" was on the list, and is now to do with ${task.priority} priority.`;
        case 'refuse':
          throw new Error(`"${task.title}" is already on the list.`);
        case 'hint':
          throw hint(`"${task.title}" is already on the list. If it has been done, mark it as done.`, task);
      }
    },
  });
}

const describe = ({ title, priority, done }: Task): string =>
  `- ${title} (${done ? 'done' : 'to do'}${priority === 'normal' ? '' : `, ${priority} priority`})`;

const plainTools = (request: string) => ({
  add_new_task: adding('normal', 'Adds a new task or reminder: something that the user has to do.', request),
  add_high_priority_task: adding('high', 'Adds a new task that is urgent or of high priority.', request),
  add_low_priority_task: adding('low', 'Adds a new task of low priority.', request),
  mark_task_done: tool({
    description: 'Marks a task as done, when the user did it, finished it or ticks it off.',
    input: oneTask,
    needsApproval: isInDoubt,
    execute: ({ title }) => mark(title, true),
  }),
  mark_task_not_done: tool({
    description: 'Unticks or reopens a task, when it is not done or unfinished.',
    input: oneTask,
    needsApproval: isInDoubt,
    execute: ({ title }) => mark(title, false),
  }),
  change_priority: tool({
    description: 'Changes the priority of an existing task.',
    input: { type: 'object', properties: { title, priority }, required: ['title', 'priority'] },
    needsApproval: (input, call) =>
      isInDoubt(input, call) || (namesOneTask(input) && changedPriority(input.priority, request) !== input.priority),
    async execute(input) {
      const task = named(input.title);
      const priority = changedPriority(input.priority, request);
      await updateTask(task.title, { priority });
      return `"${task.title}" now has ${priority} priority.`;
    },
  }),
  change_title: tool({
    description: 'Renames a task.',
    input: { type: 'object', properties: { title, new_title: title }, required: ['title', 'new_title'] },
    needsApproval: isInDoubt,
    async execute({ title, new_title }) {
      const task = named(title);
      await updateTask(task.title, { title: new_title });
      return `Renamed "${task.title}" to "${new_title}".`;
    },
  }),
  delete_task: tool({
    description: 'Deletes a task: removes it from the list.',
    input: oneTask,
    needsApproval: namesOneTask,
    async execute({ title }) {
      const task = named(title);
      await deleteTask(task.title);
      return `Deleted "${task.title}".`;
    },
  }),
  list_tasks: tool({
    description: 'Shows the list, to answer a question about the tasks.',
    execute: () => tasks.value.map(describe).join('\n') || 'The list is empty.',
  }),
});

/**
 * The tools for the user's latest message. Only their handlers depend on it, or on the list, so the prompt's start never
 * changes and the model never reads it twice.
 */
export function taskTools(request: string): ReturnType<typeof plainTools> {
  const tools = Object.entries(plainTools(request));
  const checked = tools.map(([name, each]) => [name, checkedAgainst(request, name, each)]);
  return Object.fromEntries(checked);
}
