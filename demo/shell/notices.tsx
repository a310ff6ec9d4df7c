import type { JSX } from 'preact';
import { loading } from '../models/active-model.js';
import { modelProblem } from '../models/stored-models.js';
import { applyUpdate, threadsWaiting, updateWaiting } from '../offline/register.js';
import { dismissStorageProblem, storageProblems } from '../storage/saved.js';
import { Problem } from '../ui/problem.js';

/** What the user should know whichever page is open. */
export function Notices(): JSX.Element {
  return (
    <aside class="notices" aria-label="Notices" aria-live="polite" tabIndex={-1}>
      {updateWaiting.value && (
        <p class="notice row">
          A new version of this site is ready. Your models, tasks and chat are kept.
          <button type="button" onClick={() => applyUpdate()}>
            Update
          </button>
        </p>
      )}
      {threadsWaiting.value && !loading.value && (
        <p class="notice row">
          After a reload, models can use more of your processor’s cores.
          <button type="button" onClick={() => location.reload()}>
            Reload
          </button>
          <button type="button" class="quiet" onClick={() => (threadsWaiting.value = false)}>
            Not now
          </button>
        </p>
      )}
      {modelProblem.value && <Problem onDismiss={() => (modelProblem.value = undefined)}>{modelProblem.value}</Problem>}
      {storageProblems.value.map(({ key, text, startAfresh }) => (
        <Problem key={key} onDismiss={() => dismissStorageProblem(key)}>
          {text}{' '}
          {startAfresh && (
            <button type="button" onClick={startAfresh}>
              Set it aside and start afresh
            </button>
          )}
        </Problem>
      ))}
    </aside>
  );
}
