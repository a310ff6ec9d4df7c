import * as z from 'zod/mini';
import { openSaved } from '../storage/saved.js';

export const MAX_TITLE_LENGTH = 60;
export const PRIORITIES = ['low', 'normal', 'high'] as const;

const task = z.object({ title: z.string(), priority: z.enum(PRIORITIES), done: z.boolean() });

/** A task is known by its title, which a small model repeats far more reliably than an id. */
export type Task = z.infer<typeof task>;

const saved = await openSaved('tasks', z.array(task), []);

export const tasks = saved.current;

/** Gives the title as it was stored. Throws an error that is worded for both the user and the model. */
export async function addTask(rawTitle: string, priority: Task['priority']): Promise<string> {
  const title = rawTitle.replace(/\s+/g, ' ').trim();
  if (!title) throw new Error('A task needs a title.');
  let taken = false;
  await saved.change((list) => {
    taken = list.some((other) => other.title.toLowerCase() === title.toLowerCase());
    return taken ? list : [...list, { title, priority, done: false }];
  });
  if (taken) throw new Error(`"${title}" is already on the list.`);
  return title;
}

export function setDone(title: string, done: boolean): Promise<void> {
  return saved.change((list) => list.map((other) => (other.title === title ? { ...other, done } : other)));
}

export function deleteTask(title: string): Promise<void> {
  return saved.change((list) => list.filter((other) => other.title !== title));
}
