import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Icon } from '../ui/icon.js';
import { PRIORITIES, type Task } from './task.js';
import { deleteTask, updateTask } from './tasks.js';

interface Props {
  task: Task;
  attempt(change: Promise<unknown>): Promise<boolean>;
}

export function TaskItem({ task, attempt }: Props): JSX.Element {
  const editing = useSignal(false);
  const { title, priority, done } = task;
  return (
    <li tabIndex={-1}>
      {editing.value ? (
        <TaskEditor task={task} attempt={attempt} close={() => (editing.value = false)} />
      ) : (
        <div class="task">
          <label>
            <input type="checkbox" checked={done} onChange={() => attempt(updateTask(title, { done: !done }))} />
            <span>{title}</span>
          </label>
          {priority !== 'normal' && (
            <span class={priority === 'high' ? 'badge warn' : 'badge'}>
              {priority}
              <span class="unseen"> priority</span>
            </span>
          )}
          <button
            type="button"
            class="quiet square"
            aria-label={`Edit ${title}`}
            onClick={() => (editing.value = true)}
          >
            <Icon name="pencil" />
          </button>
          <button
            type="button"
            class="quiet square"
            aria-label={`Delete ${title}`}
            onClick={() => attempt(deleteTask(title))}
          >
            <Icon name="cross" />
          </button>
        </div>
      )}
    </li>
  );
}

function TaskEditor({ task, attempt, close }: Props & { close(): void }): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  const title = useSignal(task.title);
  const priority = useSignal(task.priority);
  useLayoutEffect(() => field.current?.focus(), []);

  async function save(event: Event): Promise<void> {
    event.preventDefault();
    if (await attempt(updateTask(task.title, { title: title.value, priority: priority.value }))) close();
  }

  return (
    <form class="task-editor stack" onSubmit={save} onKeyDown={(event) => event.key === 'Escape' && close()}>
      <input
        ref={field}
        type="text"
        aria-label="Title"
        value={title.value}
        onInput={(event) => (title.value = event.currentTarget.value)}
      />
      <div class="row">
        <select
          aria-label="Priority"
          value={priority.value}
          onChange={(event) => (priority.value = PRIORITIES[event.currentTarget.selectedIndex])}
        >
          {PRIORITIES.map((each) => (
            <option key={each} value={each}>
              {each} priority
            </option>
          ))}
        </select>
        <button type="button" onClick={close}>
          Cancel
        </button>
        <button type="submit" class="primary">
          Save
        </button>
      </div>
    </form>
  );
}
