import { type ReadonlySignal, signal } from '@preact/signals';
import { createStore, get, promisifyRequest, update } from 'idb-keyval';
import * as z from 'zod/mini';

/** The version of every record. docs/demo.md describes them. */
const VERSION = 1;

const database = createStore('toolmask-demo', 'records');

interface StorageProblem {
  readonly key: string;
  readonly text: string;
  /** Moves a record that cannot be read to another key, and saves again from what the page holds. */
  startAfresh?(): Promise<void>;
}

/** Why changes to some records are no longer being saved. */
export const storageProblems = signal<readonly StorageProblem[]>([]);

export function dismissStorageProblem(key: string): void {
  storageProblems.value = storageProblems.value.filter((problem) => problem.key !== key);
}

interface Saved<T> {
  readonly current: ReadonlySignal<T>;
  /** Applies `edit` to the stored value in one transaction, so that two tabs cannot undo each other's changes. */
  change(edit: (value: T) => T): Promise<void>;
  /** Called when another tab has changed the value. */
  onChangeElsewhere?(value: T): void;
}

class UnreadableRecord extends Error {}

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
    throw new UnreadableRecord();
  }

  function stopSaving(cause: unknown): void {
    inMemory = true;
    const loss = `Changes to your ${key} will be lost when this page closes.`;
    const problem =
      cause instanceof UnreadableRecord
        ? { text: `${loss} What was saved is damaged, or comes from a newer version of this site.`, startAfresh }
        : { text: `${loss} The browser’s storage is full or blocked.` };
    dismissStorageProblem(key);
    storageProblems.value = [...storageProblems.value, { key, ...problem }];
  }

  async function startAfresh(): Promise<void> {
    dismissStorageProblem(key);
    try {
      await database('readwrite', (records) => {
        const old = records.get(key);
        old.onsuccess = () => {
          records.put(old.result, `${key}/set-aside/${Date.now()}`);
          records.put({ version: VERSION, value: current.value }, key);
        };
        return promisifyRequest(records.transaction);
      });
      inMemory = false;
    } catch (cause) {
      stopSaving(cause);
    }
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

  const saved: Saved<T> = {
    current,
    async change(edit) {
      if (!inMemory) await write(edit).catch(stopSaving);
      if (inMemory) current.value = edit(current.value);
    },
  };
  otherTabs.onmessage = () => read().then(() => inMemory || saved.onChangeElsewhere?.(current.value), stopSaving);
  await read().catch(stopSaving);
  return saved;
}
