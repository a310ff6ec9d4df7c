import { useSignal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { ModelStatus } from 'toolmask';
import { explain } from '../ui/explain.js';
import { formatBytes } from '../ui/format.js';
import { Icon, Spinner } from '../ui/icon.js';
import { activate, active, isUnusable, loading } from './active-model.js';
import type { ModelChoice } from './catalogue.js';
import { LOAD_VERBS } from './load-status.js';
import { RemoveModel } from './remove-model.js';
import { downloadElsewhere, hasRoomFor, statusOf, storedModels } from './stored-models.js';

interface Props {
  choice: ModelChoice;
  /** Takes the place of the choice's own note. */
  note?(keeping: 'kept' | 'fits' | 'no-room'): ComponentChildren;
  primary?: boolean;
  removable?: boolean;
  /** The user typed its address, so there may be no such model. */
  typed?: boolean;
}

/** A model, what it would cost to get, and the button that gets it. */
export function ModelOffer({ choice, note, primary, removable, typed }: Props): JSX.Element {
  const { source, name } = choice;
  const { status, lacksRoom, problem } = useInspection(choice, typed);
  const busy = loading.value !== undefined;
  const isDoubtful = problem !== undefined || isUnusable(source);
  return (
    <div class="model-offer" tabIndex={-1}>
      <div>
        <strong>{name}</strong> <StoredBadge source={source} status={status} />
        <p class="muted">{note?.(status?.cached ? 'kept' : lacksRoom ? 'no-room' : 'fits') ?? choice.note ?? source}</p>
        {lacksRoom && <p>This browser has no room to keep it, so it would be downloaded on each visit.</p>}
        {problem && <p role="status">{problem}</p>}
      </div>
      <div class="row">
        {removable && storedModels.value.some((model) => model.source === source) && (
          <RemoveModel choice={choice} disabled={busy} />
        )}
        {active.value?.source === source ? (
          <span class="badge good">
            <Icon name="check" /> Running
          </span>
        ) : (
          <button
            type="button"
            class={isDoubtful ? 'quiet' : primary ? 'primary' : undefined}
            disabled={busy || (!status && !problem)}
            onClick={() => activate(source)}
          >
            {/* Some hosts serve a file and yet refuse a question about it. */}
            {isDoubtful ? 'Try anyway' : <Action status={status} />}
            <span class="unseen"> {name}</span>
          </button>
        )}
      </div>
    </div>
  );
}

interface Inspection {
  status?: ModelStatus;
  lacksRoom?: boolean;
  problem?: string;
}

function useInspection(choice: ModelChoice, typed?: boolean): Inspection {
  const inspection = useSignal<Inspection>({});
  const stored = storedModels.value;
  useEffect(() => {
    let wanted = true;
    statusOf(choice, stored, typed)
      .then(
        async (status) => ({ status, lacksRoom: !(await hasRoomFor((status.size ?? 0) - status.cachedBytes)) }),
        (error) => ({ problem: explain(error) }),
      )
      .then((outcome) => {
        if (wanted) inspection.value = outcome;
      });
    return () => {
      wanted = false;
    };
  }, [choice.source, stored]);
  return inspection.value;
}

function StoredBadge({ source, status }: { source: string; status?: ModelStatus }): JSX.Element | null {
  if (loading.value?.source === source) {
    const { phase, loaded } = loading.value.progress;
    return (
      <span class="badge">
        {LOAD_VERBS[phase]}
        {phase === 'download' && ` · ${formatBytes(loaded)}`}
      </span>
    );
  }
  if (downloadElsewhere.value?.source === source) {
    return <span class="badge">Downloading in another tab · {formatBytes(downloadElsewhere.value.loaded)}</span>;
  }
  if (isUnusable(source)) return <span class="badge bad">Cannot run here</span>;
  if (!status?.cachedBytes) return null;
  return (
    <span class="badge">
      {status.cached ? 'On this device' : 'Partly downloaded'} · {formatBytes(status.cachedBytes)}
    </span>
  );
}

function Action({ status }: { status?: ModelStatus }): JSX.Element {
  if (!status) {
    return (
      <>
        <Spinner /> Checking size
      </>
    );
  }
  if (status.cached) return <>Load</>;
  const { size, startsOver, cachedBytes } = status;
  const cost = size === undefined ? 'size unknown' : formatBytes(size - (startsOver ? 0 : cachedBytes));
  return (
    <>
      <Icon name="download" /> {startsOver ? 'Start over' : cachedBytes > 0 ? 'Resume' : 'Download'} ({cost})
    </>
  );
}
