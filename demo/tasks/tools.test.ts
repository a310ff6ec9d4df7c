import { beforeEach, expect, test } from 'vitest';
import { replaceTasks, tasks } from './tasks.js';
import { taskTools } from './tools.js';

// Node has no IndexedDB, so the list lives in memory, as it does in a browser that blocks storage.
beforeEach(() => replaceTasks([{ title: 'Feed the dog', priority: 'normal', done: false }]));

const tools = taskTools('Add an urgent task');
const asks = (name, title, confidence) => tools[name].needsApproval({ title }, { confidence });

test('every change waits when the model is unsure, and only a deletion when it is sure', () => {
  for (const name of Object.keys(tools).filter((name) => name !== 'list_tasks')) {
    expect(asks(name, name.startsWith('add') ? 'Buy tea' : 'the dog', 0.2), name).toBe(true);
    expect(asks(name, name.startsWith('add') ? 'Buy tea' : 'the dog', 0.9), name).toBe(name === 'delete_task');
  }
});

test('a name that fits a task only in part is asked about, however sure the model is', () => {
  expect(asks('mark_task_done', 'walk the dog', 1)).toBe(true);
  expect(asks('add_high_priority_task', 'the dog', 1)).toBe(true);
});

test('only an unsure repeat of a task is told that the task may be done', async () => {
  for (const [confidence, ending] of [
    [0.2, /mark it as done\.$/],
    [0.9, /already on the list\.$/],
  ]) {
    expect(asks('add_new_task', 'Feed the dog', confidence)).toBe(false);
    await expect(tools.add_new_task.execute({ title: 'Feed the dog' })).rejects.toThrow(ending);
  }
});

test('an unsure title that resembles a task gets the hint, and the call that follows it is asked about', async () => {
  expect(asks('add_new_task', 'dog feeding', 0.2)).toBe(false);
  await expect(tools.add_new_task.execute({ title: 'dog feeding' })).rejects.toThrow('mark it as done');
  expect(asks('mark_task_done', 'dog', 0.9)).toBe(true);
  expect(asks('mark_task_done', 'dog', 0.9)).toBe(false);
});

test('so does an unsure title that holds all of a task’s', async () => {
  expect(asks('add_new_task', 'Finished feeding the dog', 0.2)).toBe(false);
  await expect(tools.add_new_task.execute({ title: 'Finished feeding the dog' })).rejects.toThrow('mark it as done');
  expect(asks('mark_task_done', 'dog', 0.9)).toBe(true);
});

test('a call that names no task fails, with no question first', async () => {
  expect(asks('delete_task', 'the gym', 0)).toBe(false);
  await expect(tools.delete_task.execute({ title: 'the gym' })).rejects.toThrow('There is no task "the gym"');
});

test('a task that is on the list is never added twice, but takes the priority or is reopened', async () => {
  await expect(tools.add_new_task.execute({ title: 'feeding dog' })).rejects.toThrow('already on the list');
  await tools.add_high_priority_task.execute({ title: 'the dog' });
  await tools.mark_task_done.execute({ title: 'dog' });
  expect(tasks.value).toEqual([{ title: 'Feed the dog', priority: 'high', done: true }]);
  await tools.add_new_task.execute({ title: 'Feed the dog' });
  await tools.add_new_task.execute({ title: 'walk the dog' });
  expect(tasks.value).toEqual([
    { title: 'Feed the dog', priority: 'high', done: false },
    { title: 'Walk the dog', priority: 'normal', done: false },
  ]);
});

test('a priority that the user did not ask for is dropped, and the model is told', async () => {
  const { add_high_priority_task } = taskTools('Remind me to buy tea');
  expect(await add_high_priority_task.execute({ title: 'Buy tea' })).toContain('It has normal priority');
  expect(tasks.value.at(-1)).toEqual({ title: 'Buy tea', priority: 'normal', done: false });
});

test("an unsure call that the user's words speak against fails, and the call that follows is asked about", async () => {
  const { add_new_task, mark_task_done } = taskTools('complete the dog task');
  const input = { title: 'Complete the dog' };
  expect(add_new_task.needsApproval(input, { confidence: 0.2 })).toBe(false);
  expect(() => add_new_task.execute(input)).toThrow('Call mark_task_done');
  expect(mark_task_done.needsApproval({ title: 'dog' }, { confidence: 0.9 })).toBe(true);

  expect(add_new_task.needsApproval(input, { confidence: 0.9 })).toBe(false);
  expect(await add_new_task.execute(input)).toContain('Added');
});

test('each of several hints is asked about when it is followed', async () => {
  await replaceTasks(['Feed the dog', 'Pay rent'].map((title) => ({ title, priority: 'normal', done: false })));
  for (const title of ['dog', 'rent']) {
    asks('add_new_task', title, 0.2);
    await expect(tools.add_new_task.execute({ title })).rejects.toThrow('mark it as done');
  }
  expect(['dog', 'rent'].map((title) => asks('mark_task_done', title, 0.9))).toEqual([true, true]);
});

test.each([
  ['That one is done, but not the dog', 'mark_task_done', { title: 'that one' }],
  ['The dog is low priority', 'change_priority', { title: 'dog', priority: 'high' }],
])('after "%s", a call that the page has mended is asked about', (request, name, input) => {
  expect(taskTools(request)[name].needsApproval(input, { confidence: 1 })).toBe(true);
});
