// The list, and the changes to it. Each throws an error that is worded for both the user and the model.
import { computed, signal } from '@preact/signals';
import * as z from 'zod/mini';
import { openSaved } from '../storage/saved.js';
import { type StoredTask, storedTask, type Task, withId } from './task.js';

const saved = await openSaved<readonly StoredTask[]>('tasks', z.array(storedTask), []);

export const tasks = computed(() => saved.current.value.map(withId));
/** Each deletion of this tab that can still be undone, with the places that its tasks had. */
export const deletions = signal<readonly { task: Task; index: number }[][]>([]);
/** The last task that this tab added or changed. */
export const lastTouched = signal<{ id: string }>();

/** Saves what `edit` makes of the stored list, unless one of `needed` is gone or the titles would not do. */
async function change(needed: readonly Task[], edit: (list: readonly Task[]) => readonly Task[]): Promise<void> {
  let problem: string | undefined;
  await saved.change((stored) => {
    const list = stored.map(withId);
    const gone = needed.find(({ id }) => !list.some((task) => task.id === id));
    const edited = edit(list);
    problem = gone ? `"${gone.title}" is no longer on the list.` : checkTitles(edited, list);
    return problem ? stored : edited;
  });
  if (problem) throw new Error(problem);
}

function checkTitles(list: readonly Task[], before: readonly Task[]): string | undefined {
  if (list.some(({ title }) => !title)) return 'A task needs a title.';
  const isTaken = (task: Task) =>
    list.some((other) => other !== task && other.title.toLowerCase() === task.title.toLowerCase());
  const twice = list.find((task) => !before.includes(task) && isTaken(task));
  return twice && `"${twice.title}" is already on the list.`;
}

const tidy = (task: Task): Task => ({ ...task, title: task.title.replace(/\s+/g, ' ').trim() });

/** Gives the task as it was stored. */
export async function addTask(given: Pick<Task, 'title'> & Partial<Task>): Promise<Task> {
  const task = tidy({ id: crypto.randomUUID(), done: false, ...given, priority: given.priority ?? 'normal' });
  await change([], (list) => [...list, task]);
  lastTouched.value = { id: task.id };
  return task;
}

/** Gives the tasks as they now are. */
export async function updateTasks(some: readonly Task[], changes: Partial<Task>): Promise<Task[]> {
  const isMeant = (task: Task) => some.some(({ id }) => id === task.id);
  await change(some, (list) => list.map((task) => (isMeant(task) ? tidy({ ...task, ...changes }) : task)));
  lastTouched.value = some.at(-1) && { id: some[some.length - 1].id };
  return tasks.value.filter(isMeant);
}

export async function deleteTasks(some: readonly Task[]): Promise<readonly Task[]> {
  let deleted: { task: Task; index: number }[] = [];
  await change(some, (list) => {
    deleted = list.flatMap((task, index) => (some.some(({ id }) => id === task.id) ? { task, index } : []));
    return list.filter((task) => !deleted.some((each) => each.task === task));
  });
  if (deleted.length > 0) deletions.value = [...deletions.value, deleted];
  return some;
}

export async function undoDelete(): Promise<void> {
  const deleted = deletions.value.at(-1) ?? [];
  deletions.value = deletions.value.slice(0, -1);
  await change([], (list) => deleted.reduce((all, { task, index }) => all.toSpliced(index, 0, task), list));
  lastTouched.value = deleted[0] && { id: deleted[0].task.id };
}

export const replaceTasks = (list: readonly StoredTask[]): Promise<void> => saved.change(() => list);
