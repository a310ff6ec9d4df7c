/** Asks the browser not to evict this site's storage. Only a page may ask, and no load waits for the answer. */
export function requestPersistence(): void {
  // Firefox asks its user, who may never answer. A refusal changes nothing for the load.
  globalThis.navigator?.storage?.persist?.().catch(() => {});
}
