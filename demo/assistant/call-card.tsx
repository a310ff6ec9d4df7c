import type { JSX } from 'preact';
import { DECLINED } from '../tasks/tools.js';
import { Icon, Spinner } from '../ui/icon.js';
import { answerCall, awaitingApproval } from './conversation.js';
import type { CallEntry } from './entries.js';

export function CallCard({ call }: { call: CallEntry }): JSX.Element {
  const fields = Object.entries(call.input ?? {});
  const asking = awaitingApproval.value?.id === call.id;
  return (
    <article class={asking ? 'call asking' : 'call'} aria-label={`Call to ${call.name}`} tabIndex={-1}>
      <header>
        <code>{call.name}</code>
        {asking ? <span class="badge warn">Needs your approval</span> : <CallState call={call} />}
      </header>
      {fields.length > 0 && (
        <dl>
          {fields.map(([key, value]) => (
            <div key={key}>
              <dt>{key}</dt>
              <dd>{typeof value === 'string' ? value : JSON.stringify(value)}</dd>
            </div>
          ))}
        </dl>
      )}
      {call.result !== undefined && <footer class="muted">{call.result}</footer>}
      {asking && <Approval call={call} />}
    </article>
  );
}

function Approval({ call }: { call: CallEntry }): JSX.Element {
  function answer(button: HTMLElement, approved: boolean): void {
    // The buttons are about to go, so the card takes the focus.
    button.closest('article')?.focus();
    void answerCall(call.id, approved);
  }
  return (
    <footer class="row">
      <span>Delete this task?</span>
      <div class="row">
        <button type="button" onClick={(event) => answer(event.currentTarget, false)}>
          Keep it
        </button>
        <button type="button" class="primary danger" onClick={(event) => answer(event.currentTarget, true)}>
          Delete it
        </button>
      </div>
    </footer>
  );
}

function CallState({ call }: { call: CallEntry }): JSX.Element {
  switch (call.state) {
    case 'writing':
      return (
        <span class="badge">
          <Spinner /> Writing
        </span>
      );
    case 'pending':
      return <span class="badge">Not run yet</span>;
    case 'failed':
      return <span class="badge bad">Failed</span>;
    case 'done':
      if (call.result?.endsWith(DECLINED)) return <span class="badge">Declined</span>;
      return (
        <span class="badge good">
          <Icon name="check" /> Done
        </span>
      );
  }
}
