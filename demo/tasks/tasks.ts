// The list, and the changes to it. Each throws an error that is worded for both the user and the model.
import { signal } from '@preact/signals';
import * as z from 'zod/mini';
import { openSaved } from '../storage/saved.js';
import { type Task, taskSchema } from './task.js';

const saved = await openSaved<readonly Task[]>('tasks', z.array(taskSchema), []);

export const tasks = saved.current;
/** The last task that this tab deleted, and its place. */
export const lastDeleted = signal<{ task: Task; index: number }>();
/** The title of the last task that this tab added or changed. */
export const lastTouched = signal<{ title: string }>();

/** Saves what `edit` makes of the stored list. A string from it says why nothing can be changed. */
async function change(edit: (list: readonly Task[]) => readonly Task[] | string): Promise<void> {
  let problem: string | undefined;
  await saved.change((list) => {
    const outcome = edit(list);
    problem = typeof outcome === 'string' ? outcome : undefined;
    return typeof outcome === 'string' ? list : outcome;
  });
  if (problem) throw new Error(problem);
}

const tidy = (title: string): string => title.replace(/\s+/g, ' ').trim();

function checkTitle(title: string, others: readonly Task[]): string | undefined {
  if (!title) return 'A task needs a title.';
  const isTaken = others.some((other) => other.title.toLowerCase() === title.toLowerCase());
  return isTaken ? `"${title}" is already on the list.` : undefined;
}

const gone = (title: string): string => `"${title}" is no longer on the list.`;

/** Gives the task as it was stored. */
export async function addTask(given: Task, index = Infinity): Promise<Task> {
  const task = { ...given, title: tidy(given.title) };
  await change((list) => checkTitle(task.title, list) ?? list.toSpliced(index, 0, task));
  lastTouched.value = { title: task.title };
  return task;
}

export async function updateTask(title: string, changes: Partial<Task>): Promise<void> {
  const newTitle = changes.title === undefined ? title : tidy(changes.title);
  await change((list) => {
    const index = list.findIndex((task) => task.title === title);
    if (index < 0) return gone(title);
    return (
      checkTitle(newTitle, list.toSpliced(index, 1)) ??
      list.with(index, { ...list[index], ...changes, title: newTitle })
    );
  });
  lastTouched.value = { title: newTitle };
}

export async function deleteTask(title: string): Promise<void> {
  let deleted: typeof lastDeleted.value;
  await change((list) => {
    const index = list.findIndex((task) => task.title === title);
    if (index < 0) return gone(title);
    deleted = { task: list[index], index };
    return list.toSpliced(index, 1);
  });
  lastDeleted.value = deleted;
}

export async function undoDelete(): Promise<void> {
  const deleted = lastDeleted.value;
  lastDeleted.value = undefined;
  if (deleted) await addTask(deleted.task, deleted.index);
}

export const replaceTasks = (list: readonly Task[]): Promise<void> => change(() => list);
