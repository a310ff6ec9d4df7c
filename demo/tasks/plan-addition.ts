import { findRepeated } from './find-task.js';
import type { Task } from './task.js';

export interface Addition {
  readonly action: 'add' | 'update' | 'refuse';
  /** The task as it would be afterwards. */
  readonly task: Task;
}

/**
 * What it means to add a title to a list. The model does not see the list, so it answers "The rent is urgent" by adding
 * an urgent "rent". A task that is there already is therefore made to match, and is never added twice.
 */
export function planAddition(title: string, priority: Task['priority'], list: readonly Task[]): Addition {
  const old = findRepeated(title, list);
  if (!old) return { action: 'add', task: { title, priority, done: false } };
  const task = { ...old, priority: priority === 'normal' ? old.priority : priority, done: false };
  return { action: old.done || old.priority !== task.priority ? 'update' : 'refuse', task };
}
