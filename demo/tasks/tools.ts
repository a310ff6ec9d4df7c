// The assistant's tools. Examples choose the tool, fields take its values from the user's words, and `reply` says what
// was done. `npm run bench -- assistant` measures them.
import { type ApprovalContext, tool } from 'toolmask';
import { day, fields, pick, quote } from 'toolmask/fields';
import { formatDay, formatTitles, messageOf } from '../ui/format.js';
import { EXAMPLES, PRIORITY_NAMES } from './examples.js';
import { PRIORITIES, type Task } from './task.js';
import { addTask, deleteTasks, tasks, updateTasks } from './tasks.js';

/** Below this chance that the tool is the right one, the page asks first. */
const SURE = 0.8;
const needsApproval = (_: unknown, { confidence }: ApprovalContext): boolean => confidence < SURE;
/** Each handler says what it did, and that is the answer. */
const reply = (said: string): string => said;

const locale = ['en-GB', 'de', 'es', 'fr', 'it', 'nl', 'pt', ...navigator.languages];
const named = { label: (task: Task) => task.title, ask: 'Which task?', locale };
const isDone = (task: Task) => task.done;
const isOpen = (task: Task) => !task.done;
const groups = { 'all tasks': () => true, everything: () => true, 'all finished tasks': isDone };
const oneTask = pick(() => tasks.value, named);
const some = (fits: (task: Task) => boolean) => pick(() => tasks.value.filter(fits), { ...named, many: true, groups });

const details = ({ priority, due }: Task): string =>
  `${priority === 'normal' ? '' : `, ${priority} priority`}${due ? `, due ${formatDay(due)}` : ''}`;
const told = (what: string) => (some: readonly Task[]) =>
  some.length > 0 ? `${formatTitles(some)}: ${what}.` : 'There are no such tasks.';

export const tools = {
  add_new_task: tool({
    description: 'Adds a new task or reminder: something that the user has to do.',
    examples: EXAMPLES.add_new_task,
    input: fields({
      title: quote({ description: 'What has to be done.', ask: 'What is the task?' }),
      // As a plain `enum`, it would be made up where the user gave none.
      priority: pick(PRIORITIES, {
        optional: true,
        label: (each) => PRIORITY_NAMES[each],
        ask: 'Which priority?',
        locale,
      }),
      due: day({ optional: true, locale }),
    }),
    needsApproval,
    execute: (input) => addTask(input).then((task) => `Added ${formatTitles([task])}${details(task)}.`, messageOf),
    reply,
  }),
  mark_task_done: tool({
    description: 'Marks tasks as done, when the user did them, finished them or ticks them off.',
    examples: EXAMPLES.mark_task_done,
    input: fields({ title: some(isOpen) }),
    needsApproval,
    execute: ({ title }) => updateTasks(title, { done: true }).then(told('done')),
    reply,
  }),
  mark_task_not_done: tool({
    description: 'Unticks or reopens tasks that are not done after all.',
    examples: EXAMPLES.mark_task_not_done,
    input: fields({ title: some(isDone) }),
    needsApproval,
    execute: ({ title }) => updateTasks(title, { done: false }).then(told('to do again')),
    reply,
  }),
  change_priority: tool({
    description: 'Changes the priority of an existing task.',
    examples: EXAMPLES.change_priority,
    input: fields({ title: oneTask, priority: { enum: PRIORITIES } }),
    needsApproval,
    execute: ({ title, priority }) => updateTasks([title], { priority }).then(told(`${priority} priority`)),
    reply,
  }),
  change_due_day: tool({
    description: 'Sets or moves the day on which an existing task is due.',
    examples: EXAMPLES.change_due_day,
    input: fields({ title: oneTask, due: day({ ask: 'Due on which day?', locale }) }),
    needsApproval,
    execute: ({ title, due }) => updateTasks([title], { due }).then(told(`due ${formatDay(due)}`)),
    reply,
  }),
  change_title: tool({
    description: 'Renames a task.',
    examples: EXAMPLES.change_title,
    input: fields({
      title: oneTask,
      new_title: quote({ description: 'The new name, in full.', ask: 'What shall it be called?' }),
    }),
    // The old title cannot be brought back.
    needsApproval: true,
    execute: ({ title, new_title }) => updateTasks([title], { title: new_title }).then(told('renamed'), messageOf),
    reply,
  }),
  delete_task: tool({
    description: 'Deletes tasks: removes them from the list.',
    examples: EXAMPLES.delete_task,
    input: fields({ title: some(() => true) }),
    needsApproval: ({ title }) => title.length > 0,
    execute: ({ title }) => deleteTasks(title).then(told('deleted')),
    reply,
  }),
  delete_finished_tasks: tool({
    description: 'Clears away all the tasks that are completed.',
    examples: EXAMPLES.delete_finished_tasks,
    input: fields({}),
    needsApproval: () => tasks.value.some(isDone),
    execute: () => deleteTasks(tasks.value.filter(isDone)).then(told('deleted')),
    reply,
  }),
  list_tasks: tool({
    description: 'Shows the list, to answer a question about the tasks.',
    examples: EXAMPLES.list_tasks,
    execute: () =>
      tasks.value.map((task) => `${task.done ? '☑' : '☐'} ${task.title}${details(task)}`).join('\n') ||
      'The list is empty.',
    reply,
  }),
};
