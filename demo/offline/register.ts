import { registerSW } from 'virtual:pwa-register';
import { signal } from '@preact/signals';
import { loading } from '../models/active-model.js';

export const updateWaiting = signal(false);
/** The service worker has arrived since this page opened, so the page would have threads after a reload. */
export const threadsWaiting = signal(false);

let touched = false;
for (const type of ['pointerdown', 'keydown']) addEventListener(type, () => (touched = true), { once: true });

// The first worker to take over also fires this event. It cannot fire again after the reload, so there is no loop.
navigator.serviceWorker?.addEventListener('controllerchange', () => {
  if (updateWaiting.value) location.reload();
  else if (crossOriginIsolated) return;
  else if (touched || loading.value) threadsWaiting.value = true;
  else location.reload();
});

export const applyUpdate = registerSW({ onNeedRefresh: () => (updateWaiting.value = true) });
