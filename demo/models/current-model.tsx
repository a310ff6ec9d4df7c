import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { formatCount } from '../ui/format.js';
import { type ActiveModel, active, deactivate, loading } from './active-model.js';
import { LoadStatus } from './load-status.js';
import { DEVICE_NAMES } from './model-status.js';
import { storedModels } from './stored-models.js';

/** The model that is running, and the one that is loading. */
export function CurrentModel(): JSX.Element | null {
  const section = useRef<HTMLElement>(null);
  const busy = loading.value !== undefined;
  // The button that starts a load may be a screen below its progress.
  useEffect(() => {
    if (busy) section.current?.focus();
  }, [busy]);

  if (!busy && !active.value) return null;
  return (
    <section class="panel padded stack" aria-label="Current model" ref={section} tabIndex={-1}>
      <LoadStatus />
      {active.value && <RunningModel {...active.value} />}
    </section>
  );
}

function RunningModel({ name, source, model: { info } }: ActiveModel): JSX.Element {
  const onCpu = info.device === 'cpu';
  const isStored = storedModels.value.some((stored) => stored.source === source && stored.cached);
  const facts = {
    Device: `${DEVICE_NAMES[info.device]}, ${onCpu ? formatCount(info.threads, 'thread') : formatCount(info.gpuLayers, 'layer')}`,
    Context: formatCount(info.contextSize, 'token'),
    'Call format': info.format,
    'After a reload': isStored ? 'Starts from this device' : 'Must be loaded again',
  };
  return (
    <>
      <div class="model-offer">
        <p role="status">
          <strong>{name}</strong> is running. Try it in the <a href="#assistant">assistant</a> or the{' '}
          <a href="#playground">playground</a>.
        </p>
        <button type="button" class="quiet" onClick={deactivate}>
          Unload
        </button>
      </div>
      <dl class="facts">
        {Object.entries(facts).map(([term, value]) => (
          <div key={term}>
            <dt class="muted">{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {info.deviceReason && <p class="muted">It runs on the CPU. {info.deviceReason}</p>}
      {onCpu && !crossOriginIsolated && (
        <p class="muted">It is limited to one thread until this site is stored for offline use and then reloaded.</p>
      )}
    </>
  );
}
