import type { PendingCall } from 'toolmask';
import { formatDay, formatTitles } from '../ui/format.js';
import { tasks } from './tasks.js';
import type { tools } from './tools.js';

export type WaitingCall = PendingCall<typeof tools>;

/** What each tool does, for a button that offers it. */
export const TOOL_LABELS: Record<WaitingCall['name'], string> = {
  add_new_task: 'Add a task',
  mark_task_done: 'Tick off',
  mark_task_not_done: 'Untick',
  change_priority: 'Change a priority',
  change_due_day: 'Change a due day',
  change_title: 'Rename',
  delete_task: 'Delete',
  delete_finished_tasks: 'Clear finished tasks',
  list_tasks: 'Show the list',
};

/** What a call that waits for approval would do, as a question for the user. */
export function questionFor(call: WaitingCall): string {
  if (call.question) return call.question.text;
  switch (call.name) {
    case 'add_new_task':
      return `Add ${formatTitles([call.input])}?`;
    case 'mark_task_done':
      return `Mark ${formatTitles(call.input.title)} as done?`;
    case 'mark_task_not_done':
      return `Mark ${formatTitles(call.input.title)} as not done?`;
    case 'change_priority':
      return `Give ${formatTitles([call.input.title])} ${call.input.priority} priority?`;
    case 'change_due_day':
      return `Make ${formatTitles([call.input.title])} due on ${formatDay(call.input.due)}?`;
    case 'change_title':
      return `Rename ${formatTitles([call.input.title])} to “${call.input.new_title}”?`;
    case 'delete_task':
      return `Delete ${formatTitles(call.input.title)}?`;
    case 'delete_finished_tasks':
      return `Delete ${formatTitles(tasks.value.filter(({ done }) => done))}?`;
    case 'list_tasks':
      return 'Show the list?';
  }
}
