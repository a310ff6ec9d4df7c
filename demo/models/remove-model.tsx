import type { JSX } from 'preact';
import { useId, useRef } from 'preact/hooks';
import type { ModelChoice } from './catalogue.js';
import { remove } from './stored-models.js';

/** A download cannot be brought back, so this asks first. */
export function RemoveModel({ choice, disabled }: { choice: ModelChoice; disabled: boolean }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  return (
    <>
      <button type="button" class="quiet" disabled={disabled} onClick={() => dialog.current?.showModal()}>
        Remove<span class="unseen"> {choice.name}</span>
      </button>
      <dialog ref={dialog} class="panel padded" aria-labelledby={id}>
        <form method="dialog" class="stack">
          <h2 id={id}>Remove {choice.name}?</h2>
          <p>To use it later, you would have to download it again.</p>
          <div class="row">
            <button type="submit">Keep it</button>
            <button type="submit" class="primary danger" onClick={() => remove(choice.source)}>
              Remove it
            </button>
          </div>
        </form>
      </dialog>
    </>
  );
}
