import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { messageOf } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Problem } from '../ui/problem.js';
import { addTask, deleteTask, MAX_TITLE_LENGTH, setDone, type Task, tasks } from './tasks.js';
import './tasks.css';

export function TaskList(): JSX.Element {
  const heading = useRef<HTMLHeadingElement>(null);
  const open = tasks.value.filter((task) => !task.done).length;

  function remove(title: string): void {
    // The button is about to go, and the keyboard's place on the page must not go with it.
    heading.current?.focus();
    void deleteTask(title);
  }

  return (
    <section class="panel tasks" aria-labelledby="tasks-title">
      <header class="panel-head">
        <h2 id="tasks-title" ref={heading} tabIndex={-1}>
          Tasks
        </h2>
        {tasks.value.length > 0 && <span class="muted">{open} to do</span>}
      </header>
      {tasks.value.length === 0 ? (
        <p class="tasks-empty muted">No tasks yet. The list is kept in this browser.</p>
      ) : (
        <ul>
          {tasks.value.map((task) => (
            <TaskItem key={task.title} task={task} onDelete={() => remove(task.title)} />
          ))}
        </ul>
      )}
      <NewTask />
    </section>
  );
}

function TaskItem({ task, onDelete }: { task: Task; onDelete(): void }): JSX.Element {
  return (
    <li class="task">
      <label>
        <input type="checkbox" checked={task.done} onChange={() => setDone(task.title, !task.done)} />
        <span>{task.title}</span>
      </label>
      {task.priority !== 'normal' && (
        <span class={task.priority === 'high' ? 'badge warn' : 'badge'}>
          {task.priority}
          <span class="unseen"> priority</span>
        </span>
      )}
      <button type="button" class="quiet square" aria-label={`Delete ${task.title}`} onClick={onDelete}>
        <Icon name="cross" />
      </button>
    </li>
  );
}

function NewTask(): JSX.Element {
  const title = useSignal('');
  const problem = useSignal('');

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    const typed = title.value;
    title.value = problem.value = '';
    try {
      await addTask(typed, 'normal');
    } catch (error) {
      title.value ||= typed;
      problem.value = messageOf(error);
    }
  }

  return (
    <form class="new-task stack" onSubmit={submit}>
      <div class="field-row">
        <input
          type="text"
          aria-label="New task"
          placeholder="Add one yourself"
          maxLength={MAX_TITLE_LENGTH}
          value={title.value}
          onInput={(event) => (title.value = event.currentTarget.value)}
        />
        <button type="submit" class="square" aria-label="Add task">
          <Icon name="plus" />
        </button>
      </div>
      {problem.value && <Problem>{problem.value}</Problem>}
    </form>
  );
}
