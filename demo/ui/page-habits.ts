/**
 * A button often gives way to another under the pointer: Send to Stop, or a row's Delete to the next row's. So the
 * second click of a double click reaches no button.
 */
export function ignoreDoubleClicks(): void {
  const onClick = (event: MouseEvent): void => {
    if (event.detail < 2 || !(event.target as Element).closest('button, .task')) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener('click', onClick, { capture: true });
}

/**
 * When the control that has the focus goes or is disabled, a browser drops the focus to the top of the page. This gives
 * it to the nearest part around that control that is still there and can take it.
 */
export function keepFocusNearby(root: HTMLElement): void {
  let last: HTMLElement | undefined;
  let around: HTMLElement[] = [];

  root.addEventListener('focusin', (event) => {
    last = event.target as HTMLElement;
    around = [];
    for (let part = last.parentElement; part; part = part.parentElement) {
      if (part.hasAttribute('tabindex')) around.push(part);
    }
  });

  new MutationObserver(() => {
    const isLost = last && (!last.isConnected || last.matches(':disabled'));
    if (isLost && [document.body, last].includes(document.activeElement as HTMLElement)) {
      around.find((part) => part.isConnected)?.focus({ preventScroll: true });
    }
  }).observe(root, { subtree: true, childList: true, attributeFilter: ['disabled'] });
}
