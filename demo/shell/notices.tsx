import { registerSW } from 'virtual:pwa-register';
import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { storageProblem } from '../storage/saved.js';
import { Problem } from '../ui/problem.js';

const updateWaiting = signal(false);

const applyUpdate = registerSW({
  onNeedRefresh() {
    updateWaiting.value = true;
    // The plugin reloads only a page that already had a service worker when it opened, which a first visit has not.
    navigator.serviceWorker.addEventListener('controllerchange', () => location.reload(), { once: true });
  },
});

export function Notices(): JSX.Element {
  return (
    <aside aria-label="Notices" aria-live="polite">
      {updateWaiting.value && (
        <p class="notice row">
          A new version of this site is ready. Your models, tasks and chat are kept.
          <button type="button" onClick={() => applyUpdate()}>
            Update
          </button>
        </p>
      )}
      {storageProblem.value && <Problem>{storageProblem.value}</Problem>}
    </aside>
  );
}
