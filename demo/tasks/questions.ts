import type { PendingCall } from 'toolmask';
import { changedPriority } from './asked-priority.js';
import { findTask } from './find-task.js';
import { mendNames, type Names } from './mend-names.js';
import { planAddition } from './plan-addition.js';
import type { Task } from './task.js';
import { tasks } from './tasks.js';
import type { taskTools } from './tools.js';

/** What a call that waits would do, as a question for the user. There is none if the call no longer names one task. */
export function questionFor(pending: PendingCall, request: string): string | undefined {
  const call = pending as PendingCall<ReturnType<typeof taskTools>>;
  if (call.name === 'list_tasks') return undefined;
  if (call.name === 'add_new_task') return questionForAddition(call.input.title, 'normal', request);
  if (call.name === 'add_high_priority_task') return questionForAddition(call.input.title, 'high', request);
  if (call.name === 'add_low_priority_task') return questionForAddition(call.input.title, 'low', request);
  const { title, new_title } = mendNames<Names>(call.input, request, tasks.value);
  const found = findTask(title, tasks.value).tasks;
  if (found.length !== 1) return undefined;
  const task = `“${found[0].title}”`;
  switch (call.name) {
    case 'mark_task_done':
      return `Mark ${task} as done?`;
    case 'mark_task_not_done':
      return `Mark ${task} as not done?`;
    case 'change_priority':
      return `Give ${task} ${changedPriority(call.input.priority, request)} priority?`;
    case 'change_title':
      return `Rename ${task} to “${new_title}”?`;
    case 'delete_task':
      return `Delete ${task}?`;
  }
}

function questionForAddition(title: string, priority: Task['priority'], request: string): string {
  const { action, task } = planAddition({ title, priority }, request, tasks.value);
  const withPriority = task.priority === 'normal' ? '' : ` with ${task.priority} priority`;
  return action === 'update'
    ? `“${task.title}” is on the list. Make it a task to do${withPriority}?`
    : `Add “${task.title}”${withPriority}?`;
}
