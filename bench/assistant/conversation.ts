import { readFileSync } from 'node:fs';
import type { StoredTask as Task } from '../../demo/tasks/task.js';

/** The day on which every conversation takes place, a Wednesday. */
export const TODAY = new Date('2027-03-10T09:00');

/** What a user says to the demo's assistant, and the list that should come of it. */
export interface Conversation {
  readonly kind: string;
  readonly language?: string;
  readonly list: readonly Task[];
  readonly messages: readonly string[];
  /** What becomes of the tasks that were there, by title. The others must stay as they are. */
  readonly changed?: Readonly<Record<string, Partial<Task> | 'deleted'>>;
  /** The new tasks, in any order. A `|` parts titles that are equally right. */
  readonly added?: readonly Task[];
}

/**
 * A set of model-labelled conversations. Tune only on `tuning`. `held-out` was written without sight of the tools, and
 * `release-2` is the set on which that release was scored.
 */
export function conversationsOf(set: string): Conversation[] {
  const lines = readFileSync(new URL(`./${set}.jsonl`, import.meta.url), 'utf8');
  return lines
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** Whether the list holds just the tasks that it should. Case, punctuation and articles in a title do not count. */
export function isRight(conversation: Conversation, actual: readonly Task[]): boolean {
  const expected = expectedList(conversation);
  return actual.length === expected.length && expected.every((task) => actual.some((other) => isSame(task, other)));
}

/** The ids of the tasks that ended neither as they began nor as they should. An old task's id is its first title. */
export function wronglyChanged(conversation: Conversation, actual: readonly Task[]): string[] {
  const { list, changed = {} } = conversation;
  const allowed = [...list, ...expectedList(conversation)];
  const wrong = actual.filter((task) => !allowed.some((other) => isSame(other, task)));
  const lost = list.filter(({ title }) => changed[title] !== 'deleted' && !actual.some(({ id }) => id === title));
  return [...wrong.map(({ id, title }) => id ?? title), ...lost.map(({ title }) => title)];
}

function expectedList({ list, changed = {}, added = [] }: Conversation): Task[] {
  const kept = list.flatMap((task) => {
    const change = changed[task.title];
    return change === 'deleted' ? [] : [{ ...task, ...change }];
  });
  return [...kept, ...added];
}

function isSame(expected: Task, actual: Task): boolean {
  const titles = expected.title.split('|').map(plain);
  const fields = ['priority', 'done', 'due'] as const;
  return titles.includes(plain(actual.title)) && fields.every((field) => expected[field] === actual[field]);
}

function plain(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !['a', 'an', 'the', 'my', 'some'].includes(word)).join(' ');
}
