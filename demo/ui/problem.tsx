import type { ComponentChildren, JSX } from 'preact';
import { Icon } from './icon.js';

export function Problem({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <p class="problem" role="alert">
      <Icon name="alert" />
      <span>{children}</span>
    </p>
  );
}
