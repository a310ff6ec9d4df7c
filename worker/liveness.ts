import { host } from './host.js';

/**
 * A worker that the browser kills sends no event, but its locks are freed. So it takes one for life, and the page
 * waits for it. Resolves to the lock's name, or to undefined if the page could not hear of the worker's death, as an
 * insecure one cannot.
 */
export function holdLifeLock(): Promise<string | undefined> {
  return new Promise((resolve) => {
    if (!host.reportsDeath && !navigator.locks) return resolve(undefined);
    const name = `toolmask-thread-${crypto.randomUUID()}`;
    if (host.reportsDeath) return resolve(name);
    navigator.locks.request(name, () => new Promise<never>(() => resolve(name))).catch(() => resolve(undefined));
  });
}
