import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { messageOf } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Problem } from '../ui/problem.js';
import { TaskItem } from './task-item.js';
import { addTask, deletions, lastTouched, tasks, undoDelete } from './tasks.js';
import './tasks.css';

export function TaskList(): JSX.Element {
  const list = useRef<HTMLUListElement>(null);
  const title = useSignal('');
  const problem = useSignal('');
  const open = tasks.value.filter((task) => !task.done).length;
  const deleted = deletions.value.at(-1);

  // Only the list scrolls. On a phone the page must stay on the chat while the assistant changes a task.
  useLayoutEffect(() => {
    const box = list.current;
    const row = box?.children[tasks.value.findIndex((task) => task.id === lastTouched.value?.id)];
    if (!box || !(row instanceof HTMLElement)) return;
    const least = row.offsetTop + row.offsetHeight - box.clientHeight;
    box.scrollTop = Math.min(Math.max(box.scrollTop, least), row.offsetTop);
  }, [lastTouched.value]);

  /** Gives whether the change was made, and shows why if it was not. */
  async function attempt(change: Promise<unknown>): Promise<boolean> {
    problem.value = await change.then(() => '', messageOf);
    return !problem.value;
  }

  async function add(event: Event): Promise<void> {
    event.preventDefault();
    const typed = title.value;
    title.value = '';
    if (!(await attempt(addTask({ title: typed })))) title.value ||= typed;
  }

  return (
    <section class="panel tasks" aria-labelledby="tasks-title" tabIndex={-1} onInput={() => (problem.value = '')}>
      <header class="panel-head">
        <h2 id="tasks-title">Tasks</h2>
        {tasks.value.length > 0 && <span class="muted">{open} to do</span>}
      </header>
      {tasks.value.length === 0 ? (
        <p class="tasks-empty muted">No tasks yet. The list is kept in this browser.</p>
      ) : (
        <ul ref={list}>
          {tasks.value.map((task) => (
            <TaskItem key={task.id} task={task} attempt={attempt} />
          ))}
        </ul>
      )}
      <form class="new-task stack" onSubmit={add}>
        <div class="field-row">
          <input
            type="text"
            aria-label="New task"
            placeholder="Add one yourself"
            value={title.value}
            onInput={(event) => (title.value = event.currentTarget.value)}
          />
          <button type="submit" class="square" aria-label="Add task">
            <Icon name="plus" />
          </button>
        </div>
        {problem.value && <Problem>{problem.value}</Problem>}
      </form>
      <div aria-live="polite">
        {deleted && (
          <p class="undo muted">
            <span>Deleted {deleted.length > 1 ? `${deleted.length} tasks` : `“${deleted[0].task.title}”`}</span>
            <button type="button" class="quiet" onClick={() => attempt(undoDelete())}>
              Undo
            </button>
            <button type="button" class="quiet square" aria-label="Keep deleted" onClick={() => (deletions.value = [])}>
              <Icon name="cross" />
            </button>
          </p>
        )}
      </div>
    </section>
  );
}
