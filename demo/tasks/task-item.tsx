import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatDay } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { PRIORITIES, type Task } from './task.js';
import { deleteTasks, updateTasks } from './tasks.js';

interface Props {
  task: Task;
  attempt(change: Promise<unknown>): Promise<boolean>;
}

export function TaskItem({ task, attempt }: Props): JSX.Element {
  const editing = useSignal(false);
  const { title, priority, done, due } = task;

  function remove(button: HTMLElement): void {
    const row = button.closest('li');
    ((row?.nextElementSibling ?? row?.previousElementSibling) as HTMLElement | null)?.focus();
    void attempt(deleteTasks([task]));
  }

  return (
    <li tabIndex={-1}>
      {editing.value ? (
        <TaskEditor task={task} attempt={attempt} close={() => (editing.value = false)} />
      ) : (
        <div class="task">
          <label>
            <input type="checkbox" checked={done} onChange={() => attempt(updateTasks([task], { done: !done }))} />
            <span>
              {title}
              {due && <small class="due muted"> due {formatDay(due)}</small>}
            </span>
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
            onClick={(event) => remove(event.currentTarget)}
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
  // Only what the user has edited is saved, since the assistant may change the rest meanwhile.
  const edits = useSignal<Partial<Task>>({});
  const edit = (change: Partial<Task>) => (edits.value = { ...edits.value, ...change });
  const { title, priority, due } = { ...task, ...edits.value };
  useLayoutEffect(() => field.current?.focus(), []);

  async function save(event: Event): Promise<void> {
    event.preventDefault();
    if (await attempt(updateTasks([task], edits.value))) close();
  }

  return (
    <form class="task-editor stack" onSubmit={save} onKeyDown={(event) => event.key === 'Escape' && close()}>
      <input
        ref={field}
        type="text"
        aria-label="Title"
        value={title}
        onInput={(event) => edit({ title: event.currentTarget.value })}
      />
      <div class="row">
        <select
          aria-label="Priority"
          value={priority}
          onChange={(event) => edit({ priority: PRIORITIES[event.currentTarget.selectedIndex] })}
        >
          {PRIORITIES.map((each) => (
            <option key={each} value={each}>
              {each} priority
            </option>
          ))}
        </select>
        <input
          type="date"
          aria-label="Due day"
          max="9999-12-31"
          value={due ?? ''}
          onChange={(event) => edit({ due: event.currentTarget.value || undefined })}
        />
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
