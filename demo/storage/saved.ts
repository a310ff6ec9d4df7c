import { type ReadonlySignal, signal } from '@preact/signals';
import { createStore, get, update } from 'idb-keyval';
import * as z from 'zod/mini';
import { messageOf } from '../ui/format.js';

/** The version of every record. docs/demo.md describes them. */
const VERSION = 1;

const database = createStore('toolmask-demo', 'records');

/** Why changes are no longer being saved, if so. */
export const storageProblem = signal<string>();

interface Saved<T> {
  readonly current: ReadonlySignal<T>;
  /** Applies `edit` to the stored value in one transaction, so that two tabs cannot undo each other's changes. */
  change(edit: (value: T) => T): Promise<void>;
}

/**
 * A value that is kept in IndexedDB and shared between tabs. If storage fails, or holds a record that this version
 * cannot read, the record is left as it is and the value lives on in memory. `edit` must be pure and must not throw.
 */
export async function openSaved<T>(key: string, schema: z.ZodMiniType<T>, initial: T): Promise<Saved<T>> {
  const current = signal(initial);
  const otherTabs = new BroadcastChannel(`toolmask-demo/${key}`);
  const envelope = z.object({ version: z.literal(VERSION), value: schema });
  let inMemory = false;

  function unwrap(record: unknown): T {
    if (record === undefined) return initial;
    if (envelope.safeParse(record).success) return (record as { value: T }).value;
    throw new Error('It was saved by a newer version of this site, or is damaged, and has been left as it is.');
  }

  function stopSaving(cause: unknown): void {
    inMemory = true;
    storageProblem.value = `Changes to your ${key} data will be lost when this page closes. ${messageOf(cause)}`;
  }

  async function read(): Promise<void> {
    if (!inMemory) current.value = unwrap(await get(key, database));
  }

  async function write(edit: (value: T) => T): Promise<void> {
    let value = initial;
    await update(
      key,
      (record: unknown) => {
        value = edit(unwrap(record));
        return { version: VERSION, value };
      },
      database,
    );
    current.value = value;
    otherTabs.postMessage('changed');
  }

  otherTabs.onmessage = () => read().catch(stopSaving);
  await read().catch(stopSaving);
  return {
    current,
    async change(edit) {
      if (!inMemory) await write(edit).catch(stopSaving);
      if (inMemory) current.value = edit(current.value);
    },
  };
}
