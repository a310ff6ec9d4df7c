import type { JSX } from 'preact';
import type { Progress } from 'toolmask';
import { formatBytes, formatDuration } from '../ui/format.js';
import { type Loading, loading } from './active-model.js';

export const LOAD_VERBS: Record<Progress['phase'], string> = {
  resolve: 'Finding',
  download: 'Downloading',
  verify: 'Checking',
  load: 'Starting',
  done: 'Starting',
};

/** The load that is under way. */
export function LoadStatus(): JSX.Element | null {
  if (!loading.value) return null;
  const { name, progress, cancel } = loading.value;
  const measurable = progress.total > 0;
  return (
    <div class="load-status">
      <strong id="load-phase" role="status">
        {LOAD_VERBS[progress.phase]} {name}
      </strong>
      <button type="button" onClick={cancel}>
        Cancel
      </button>
      {/* A progress element that has had a value does not become indeterminate again, hence the key. */}
      <progress
        key={measurable}
        aria-labelledby="load-phase"
        value={measurable ? progress.loaded / progress.total : undefined}
      />
      <span class="muted">{describeTransfer(loading.value)}</span>
    </div>
  );
}

function describeTransfer({ progress: { phase, loaded, total }, bytesPerSecond }: Loading): string {
  if (phase !== 'download') return '';
  const facts = [total > 0 ? `${formatBytes(loaded)} of ${formatBytes(total)}` : formatBytes(loaded)];
  if (bytesPerSecond === 0) facts.push('waiting for the server');
  if (bytesPerSecond) facts.push(`${formatBytes(bytesPerSecond)}/s`);
  if (bytesPerSecond && total > 0) facts.push(`${formatDuration((total - loaded) / bytesPerSecond)} left`);
  return facts.join(' · ');
}
