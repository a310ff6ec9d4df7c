import { expect, test } from 'vitest';
import { objectionTo } from './second-opinion.js';

const LIST = ['Make a playlist', 'Update the wiki'].map((title) => ({ title, priority: 'normal', done: false }));

test.each([
  ['The playlist is complete', 'list_tasks', undefined, 'Call mark_task_done'],
  ["The wiki isn't finished", 'add_new_task', 'Finish wiki', 'Call mark_task_not_done'],
  ['Uncheck that', 'change_priority', 'wiki', 'Call mark_task_not_done'],
  ['The playlist can be low priority', 'list_tasks', undefined, 'Call change_priority'],
  ['Put tea on my list', 'list_tasks', undefined, 'Call add_new_task'],
  ['Good morning', 'add_new_task', 'Brush teeth', 'did not ask'],
])('after "%s", %s is sent back', (request, name, title, hint) => {
  expect(objectionTo({ name, title }, request, LIST).message).toContain(hint);
});

test.each([
  ['Is the playlist done?', 'list_tasks', undefined],
  ['Add finish the playlist', 'add_new_task', 'Finish the playlist'],
  ['Add tea and show me the list', 'list_tasks', undefined],
  ['Finish the essay', 'add_new_task', 'Finish the essay'],
  ['The wiki is done', 'mark_task_done', 'wiki'],
  ['Tick the wiki and delete the playlist', 'delete_task', 'playlist'],
  ['Kupi mlijeko', 'add_new_task', 'Kupi mlijeko'],
])('after "%s", %s stands', (request, name, title) => {
  expect(objectionTo({ name, title }, request, LIST)).toBeUndefined();
});
