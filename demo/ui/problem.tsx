import type { ComponentChildren, JSX } from 'preact';
import { Icon } from './icon.js';

interface Props {
  children: ComponentChildren;
  onDismiss?(): void;
}

export function Problem({ children, onDismiss }: Props): JSX.Element {
  return (
    <div class="problem">
      <Icon name="alert" />
      <p role="alert">{children}</p>
      {onDismiss && (
        <button type="button" class="quiet square" aria-label="Dismiss" onClick={onDismiss}>
          <Icon name="cross" />
        </button>
      )}
    </div>
  );
}
