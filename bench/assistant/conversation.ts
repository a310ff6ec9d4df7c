import type { Task } from '../../demo/tasks/task.js';

/** What a user says to the demo's assistant, and the list that should come of it. */
export interface Conversation {
  readonly kind: 'add' | 'finish' | 'untick' | 'change' | 'delete' | 'absent' | 'mixed';
  readonly list: readonly Task[];
  readonly messages: readonly string[];
  /** What becomes of the tasks that were there, by title. The others must stay as they are. */
  readonly changed?: Readonly<Record<string, Partial<Task> | 'deleted'>>;
  /** The new tasks, in any order. A `|` parts titles that are equally right. */
  readonly added?: readonly Task[];
}

export const open = (title: string, priority: Task['priority'] = 'normal'): Task => ({ title, priority, done: false });
export const done = (title: string, priority: Task['priority'] = 'normal'): Task => ({ title, priority, done: true });

/** Whether the list holds just the tasks that it should. Case, punctuation and articles in a title do not count. */
export function isRight({ list, changed = {}, added = [] }: Conversation, actual: readonly Task[]): boolean {
  const kept = list.flatMap((task) => {
    const change = changed[task.title];
    return change === 'deleted' ? [] : [{ ...task, ...change }];
  });
  const expected = [...kept, ...added];
  return actual.length === expected.length && expected.every((task) => actual.some((other) => isSame(task, other)));
}

function isSame(expected: Task, actual: Task): boolean {
  const titles = expected.title.split('|').map(plain);
  return titles.includes(plain(actual.title)) && expected.priority === actual.priority && expected.done === actual.done;
}

function plain(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !['a', 'an', 'the', 'my', 'some'].includes(word)).join(' ');
}
