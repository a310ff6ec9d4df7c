import type { JSX } from 'preact';
import { useId } from 'preact/hooks';

/** `share` runs from 0 to 1. Without it the bar only shows that work is going on. */
export function ProgressBar({ label, share }: { label: string; share?: number }): JSX.Element {
  const id = useId();
  return (
    <p class="progress-bar muted">
      <span id={id}>{label}</span>
      {/* A progress element that has had a value does not become indeterminate again, hence the key. */}
      <progress key={share === undefined} aria-labelledby={id} value={share} />
      {share !== undefined && <span>{Math.floor(share * 100)}%</span>}
    </p>
  );
}
