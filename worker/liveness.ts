/**
 * A worker that the browser kills sends no event, but its locks are freed. So it takes one for life, and the page
 * waits for it. Resolves to the lock's name, or to undefined where there are no locks, as on an insecure page.
 */
export function holdLifeLock(): Promise<string | undefined> {
  return new Promise((resolve) => {
    if (!navigator.locks) return resolve(undefined);
    const name = `toolmask-thread-${crypto.randomUUID()}`;
    navigator.locks.request(name, () => new Promise<never>(() => resolve(name))).catch(() => resolve(undefined));
  });
}
