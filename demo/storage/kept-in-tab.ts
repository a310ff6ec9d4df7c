import { effect, type Signal, signal } from '@preact/signals';
import type * as z from 'zod/mini';

/** A value that outlives a reload of this tab, for what the user is still typing. Each key ends in its version. */
export function keptInTab<T>(key: string, schema: z.ZodMiniType<T>, initial: T): Signal<T> {
  const name = `toolmask-demo/${key}/1`;
  const kept = signal(attempt(() => schema.parse(JSON.parse(sessionStorage.getItem(name) ?? ''))) ?? initial);
  effect(() => {
    const text = JSON.stringify(kept.value);
    attempt(() => sessionStorage.setItem(name, text));
  });
  return kept;
}

/** Storage may be blocked, full or damaged. The value then lives in memory. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
