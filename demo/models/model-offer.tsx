import { useSignal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { ModelStatus } from 'toolmask';
import { formatBytes, messageOf } from '../ui/format.js';
import { Icon, Spinner } from '../ui/icon.js';
import { Problem } from '../ui/problem.js';
import { activate, active, loading } from './active-model.js';
import type { ModelChoice } from './catalogue.js';
import { remove, statusOf, storedModels } from './stored-models.js';

interface Props {
  choice: ModelChoice;
  note?: ComponentChildren;
  primary?: boolean;
  removable?: boolean;
}

/** A model, what it would cost to get, and the button that gets it. */
export function ModelOffer({ choice, note = choice.note, primary, removable }: Props): JSX.Element {
  const { source, name } = choice;
  const inspection = useSignal<{ status?: ModelStatus; problem?: string }>({});
  const stored = storedModels.value;

  useEffect(() => {
    let wanted = true;
    statusOf(choice, stored)
      .then(
        (status) => ({ status }),
        (error) => ({ problem: messageOf(error) }),
      )
      .then((outcome) => {
        if (wanted) inspection.value = outcome;
      });
    return () => {
      wanted = false;
    };
  }, [source, stored]);

  const { status, problem } = inspection.value;
  if (problem) return <Problem>{problem}</Problem>;
  const busy = loading.value !== undefined;
  return (
    <div class="model-offer">
      <div>
        <strong>{name}</strong> {status && <StoredBadge {...status} />}
        <p class="muted">{note ?? source}</p>
        {status && status.size === undefined && (
          <p class="muted">Its size could not be found. The address may be wrong, or its host out of reach.</p>
        )}
      </div>
      <div class="row">
        {removable && status && status.cachedBytes > 0 && (
          <button type="button" class="quiet" disabled={busy} onClick={() => remove(source)}>
            Remove<span class="unseen"> {name}</span>
          </button>
        )}
        {active.value?.source === source ? (
          <span class="badge good">
            <Icon name="check" /> Running
          </span>
        ) : (
          <button
            type="button"
            class={primary ? 'primary' : undefined}
            disabled={busy || !status}
            onClick={() => activate(source)}
          >
            {status ? <Action {...status} /> : <Checking />}
            <span class="unseen"> {name}</span>
          </button>
        )}
      </div>
    </div>
  );
}

function StoredBadge({ cached, cachedBytes }: ModelStatus): JSX.Element | null {
  if (cachedBytes === 0) return null;
  return (
    <span class="badge">
      {cached ? 'On this device' : 'Partly downloaded'} · {formatBytes(cachedBytes)}
    </span>
  );
}

function Action({ cached, cachedBytes, size }: ModelStatus): JSX.Element {
  if (cached) return <>Load</>;
  const cost = size === undefined ? 'size unknown' : formatBytes(size - cachedBytes);
  return (
    <>
      <Icon name="download" /> {cachedBytes > 0 ? 'Resume' : 'Download'} ({cost})
    </>
  );
}

function Checking(): JSX.Element {
  return (
    <>
      <Spinner /> Checking size
    </>
  );
}
