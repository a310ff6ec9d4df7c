import type { PendingCall } from 'toolmask';
import { findTask } from './find-task.js';
import { tasks } from './tasks.js';
import type { taskTools } from './tools.js';

/** What a call that waits would do, as a question for the user. There is none if the call no longer names one task. */
export function questionFor(pending: PendingCall): string | undefined {
  const call = pending as PendingCall<typeof taskTools>;
  if (call.name === 'list_tasks') return undefined;
  if (call.name.startsWith('add_')) return `Add “${call.input.title}”?`;
  const found = findTask(String(call.input.title), tasks.value).tasks;
  if (found.length !== 1) return undefined;
  const task = `“${found[0].title}”`;
  switch (call.name) {
    case 'complete_task':
      return `Mark ${task} as done?`;
    case 'mark_task_not_done':
      return `Mark ${task} as not done?`;
    case 'change_priority':
      return `Give ${task} ${call.input.priority} priority?`;
    case 'rename_task':
      return `Rename ${task} to “${call.input.new_title}”?`;
    case 'delete_task':
      return `Delete ${task}?`;
  }
}
