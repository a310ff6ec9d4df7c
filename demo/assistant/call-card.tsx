import type { JSX } from 'preact';
import { Icon, Spinner } from '../ui/icon.js';
import { Approval } from './approval.js';
import { state } from './conversation.js';
import type { CallEntry } from './entries.js';

/** A longer result, in characters, is folded away. */
const LONGEST_SHOWN = 120;

export function CallCard({ call }: { call: CallEntry }): JSX.Element {
  const fields = Object.entries(call.input ?? {}).filter(([, value]) => String(value) !== '');
  const { status, pending } = state.value;
  const asking = status === 'paused' && call.state === 'pending' && pending?.id === call.id;
  return (
    <article class={asking ? 'call asking' : 'call'} aria-label={`Call to ${call.name}`} tabIndex={-1}>
      <header>
        <code>{call.name}</code>
        {asking ? <span class="badge warn">Waits for you</span> : <CallState call={call} />}
      </header>
      {fields.length > 0 && (
        <dl>
          {fields.map(([key, value]) => (
            <div key={key}>
              <dt>{key}</dt>
              <dd>{[value].flat().join(', ')}</dd>
            </div>
          ))}
        </dl>
      )}
      {call.result !== undefined && <Result text={call.result} />}
      {asking && <Approval call={pending} />}
    </article>
  );
}

function Result({ text }: { text: string }): JSX.Element {
  return (
    <footer class="muted">
      {text.length > LONGEST_SHOWN || text.includes('\n') ? (
        <details>
          <summary>What the model was told</summary>
          {text}
        </details>
      ) : (
        text
      )}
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
    case 'declined':
      return <span class="badge">Declined</span>;
    case 'asked':
      return <span class="badge">Needs more</span>;
    case 'cancelled':
      return <span class="badge">Cancelled</span>;
    case 'done':
      return (
        <span class="badge good">
          <Icon name="check" /> Done
        </span>
      );
  }
}
