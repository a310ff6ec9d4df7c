import type { JSX } from 'preact';
import { questionFor, TOOL_LABELS, type WaitingCall } from '../tasks/questions.js';
import { tasks } from '../tasks/tasks.js';
import { decide, redirect } from './decisions.js';

/** A less likely tool is not worth a button. */
const LEAST_OFFERED = 0.05;

/** The question before a change. Where the model is unsure, it also offers what else the user may have meant. */
export function Approval({ call }: { call: WaitingCall }): JSX.Element {
  const named = [Object.values(call.input)].flat(2) as { id?: string }[];
  if (named.some((value) => value?.id && !tasks.value.some(({ id }) => id === value.id))) {
    return (
      <footer class="row">
        <span>That task is no longer on the list.</span>
        <button type="button" onClick={() => decide(call, false)}>
          Skip it
        </button>
      </footer>
    );
  }
  const deletes = call.name.startsWith('delete');
  const others = call.alternatives?.filter(({ chance }) => chance >= LEAST_OFFERED) ?? [];
  return (
    <>
      <footer class="row">
        <span>{questionFor(call)}</span>
        <div class="row">
          <button type="button" onClick={() => decide(call, false)}>
            {deletes ? 'Keep it' : 'No'}
          </button>
          <button type="button" class={deletes ? 'primary danger' : 'primary'} onClick={() => decide(call, true)}>
            {deletes ? 'Delete it' : 'Yes'}
          </button>
        </div>
      </footer>
      {others.length > 0 && (
        <footer class="row muted">
          Or did you mean:
          {others.map(({ name }) => (
            <button key={name} type="button" onClick={() => redirect(name as WaitingCall['name'] | null)}>
              {name ? TOOL_LABELS[name as WaitingCall['name']] : 'Just talk'}
            </button>
          ))}
        </footer>
      )}
    </>
  );
}
