import { askedPriority } from './asked-priority.js';
import { findRepeated, findTask, hasEveryWord } from './find-task.js';
import type { Task } from './task.js';
import { wholeTitle } from './whole-title.js';

interface Addition {
  /** `'hint'` refuses too, and suggests that the user may have reported the task as done. */
  readonly action: 'add' | 'update' | 'refuse' | 'hint';
  /** The task as it would be afterwards. */
  readonly task: Task;
}

/**
 * What it means to add a title to a list. The model does not see the list, so "The rent is urgent" comes as an urgent
 * "rent", and "I fixed the tap" as an unsure "Fixed tap". A task that is there already is never added twice.
 */
export function planAddition(
  written: Pick<Task, 'title' | 'priority'>,
  request: string,
  list: readonly Task[],
  isUnsure = false,
): Addition {
  const title = wholeTitle(written.title, request);
  const priority = askedPriority(written.priority, title, request);
  const old = findRepeated(title, list);
  if (old) {
    const task = { ...old, priority: priority === 'normal' ? old.priority : priority, done: false };
    if (old.done || old.priority !== task.priority) return { action: 'update', task };
    return { action: isUnsure ? 'hint' : 'refuse', task };
  }
  const { tasks: like, sure } = findTask(title, list);
  const isAlike = like.length === 1 && (sure || hasEveryWord(title, like[0].title));
  if (isUnsure && isAlike && !like[0].done) return { action: 'hint', task: like[0] };
  // The model often copies a title from the middle of a sentence. A word such as "iPhone" is left as it is.
  const capitalised = title.replace(/^\p{Ll}(?=\p{Ll}*(\s|$))/u, (letter) => letter.toUpperCase());
  return { action: 'add', task: { title: capitalised, priority, done: false } };
}
