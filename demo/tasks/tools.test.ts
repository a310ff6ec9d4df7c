import { beforeEach, expect, test } from 'vitest';
import { replaceTasks } from './tasks.js';
import { taskTools } from './tools.js';

// Node has no IndexedDB, so the list lives in memory, as it does in a browser that blocks storage.
beforeEach(() => replaceTasks([{ title: 'Feed the dog', priority: 'normal', done: false }]));

const asks = (name, title, confidence) => taskTools[name].needsApproval({ title }, { confidence });

test('every change waits when the model is unsure, and only a deletion when it is sure', () => {
  for (const name of Object.keys(taskTools).filter((name) => name !== 'list_tasks')) {
    expect(asks(name, 'the dog', 0.2), name).toBe(true);
    expect(asks(name, 'the dog', 0.9), name).toBe(name === 'delete_task');
  }
});

test('a name that fits a task only in part is asked about, however sure the model is', () => {
  expect(asks('complete_task', 'walk the dog', 1)).toBe(true);
});

test('a call that names no task fails, with no question first', async () => {
  expect(asks('delete_task', 'the gym', 0)).toBe(false);
  await expect(taskTools.delete_task.execute({ title: 'the gym' })).rejects.toThrow('There is no task "the gym"');
});
