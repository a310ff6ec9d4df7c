import type { JSX } from 'preact';
import type { PendingCall } from 'toolmask';
import { questionFor } from '../tasks/questions.js';
import { chat, start } from './conversation.js';
import { lastRequest } from './instructions.js';

/** The question follows the list, so it always names the task that a yes would change. */
export function Approval({ call }: { call: PendingCall }): JSX.Element {
  const question = questionFor(call, lastRequest(chat.messages));
  const approve = () => start((options) => chat.approve(call.id, options));
  const deny = () => start((options) => chat.deny(call.id, undefined, options));
  if (!question) {
    return (
      <footer class="row">
        <span>That task is no longer on the list.</span>
        <button type="button" onClick={deny}>
          Skip it
        </button>
      </footer>
    );
  }
  const deletes = call.name === 'delete_task';
  return (
    <footer class="row">
      <span>{question}</span>
      <div class="row">
        <button type="button" onClick={deny}>
          {deletes ? 'Keep it' : 'No'}
        </button>
        <button type="button" class={deletes ? 'primary danger' : 'primary'} onClick={approve}>
          {deletes ? 'Delete it' : 'Yes'}
        </button>
      </div>
    </footer>
  );
}
