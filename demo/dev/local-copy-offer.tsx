import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { activate } from '../models/active-model.js';
import { LOCAL_COPY } from '../models/catalogue.js';
import { ModelOffer } from '../models/model-offer.js';
import { Problem } from '../ui/problem.js';
import { ProgressBar } from '../ui/progress-bar.js';
import { type LocalCopyStatus, STATUS_PATH } from './local-copy-protocol.js';

const POLL_MS = 300;
const STEPS = { download: 'Fetching the publisher’s weights', convert: 'Converting them to GGUF' };

const status = signal<LocalCopyStatus>();

async function ask(method: 'GET' | 'POST'): Promise<LocalCopyStatus> {
  try {
    return await (await fetch(STATUS_PATH, { method })).json();
  } catch {
    return { state: 'failed', problem: 'The development server did not answer.' };
  }
}

/** Follows the server's work to its end, and loads the model if there was any. */
async function follow(method: 'GET' | 'POST'): Promise<void> {
  status.value = await ask(method);
  const asked = method === 'POST' || status.value.state === 'making';
  while (status.value.state === 'making') {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    status.value = await ask('GET');
  }
  if (asked && status.value.state === 'ready') await activate(LOCAL_COPY.source);
}

/** The model that the development server converts from its publisher's weights. */
export function LocalCopyOffer({ removable }: { removable?: boolean }): JSX.Element | null {
  const current = status.value;
  useEffect(() => {
    if (!current) void follow('GET');
  }, []);

  if (!current) return null;
  if (current.state === 'ready') return <ModelOffer choice={LOCAL_COPY} removable={removable} />;
  return (
    <div class="stack">
      <div class="model-offer">
        <div>
          <strong>{LOCAL_COPY.name}</strong>
          <p class="muted">{LOCAL_COPY.note} That fetches about 700 MB, once.</p>
        </div>
        <button
          type="button"
          aria-disabled={current.state === 'making'}
          onClick={() => current.state !== 'making' && follow('POST')}
        >
          Convert and load
        </button>
      </div>
      {current.state === 'making' && <ProgressBar label={STEPS[current.step]} share={current.share} />}
      {current.state === 'failed' && <Problem>The model could not be made. {current.problem}</Problem>}
    </div>
  );
}
