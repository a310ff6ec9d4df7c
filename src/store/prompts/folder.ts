/** Where stored prompts lie, and how they are deleted. The page needs no more of them than this. */
import { isNamed, onceUnlocked, storageError } from '../opfs/entry.js';

const FOLDER = 'toolmask-prompts';

/** Gives undefined where there is no storage, or if no prompt was ever stored and `create` is false. */
export async function openFolder(create: boolean): Promise<FileSystemDirectoryHandle | undefined> {
  if (!globalThis.navigator?.locks || !navigator.storage?.getDirectory) return undefined;
  return navigator.storage
    .getDirectory()
    .then((root) => root.getDirectoryHandle(FOLDER, { create }))
    .catch(() => undefined);
}

/** Whoever writes or deletes a file, in any tab, does so inside this. Readers check what they get instead. */
export function whileChanging<T>(change: () => Promise<T>): Promise<T> {
  return navigator.locks.request(FOLDER, change) as Promise<T>;
}

export async function listFiles(folder: FileSystemDirectoryHandle): Promise<string[]> {
  const names: string[] = [];
  for await (const name of folder.keys()) names.push(name);
  return names;
}

export function removeFile(folder: FileSystemDirectoryHandle, name: string): Promise<void> {
  return onceUnlocked(() => folder.removeEntry(name, { recursive: true })).catch((error) => {
    if (!isNamed(error, 'NotFoundError')) throw error;
  });
}

/** Deletes the prompts whose file names start so. A name starts with the id of its model's entry. */
export async function removePrompts(prefix: string): Promise<void> {
  const folder = await openFolder(false);
  if (!folder) return;
  await whileChanging(async () => {
    for (const name of await listFiles(folder)) if (name.startsWith(prefix)) await removeFile(folder, name);
  });
}

/**
 * Deletes every prompt that `chat.prepare({ store: true })` has stored, for all models. Call it when a user signs out.
 * Loaded models keep what they have in memory.
 */
export async function clearPrompts(): Promise<void> {
  await removePrompts('').catch((error) => {
    throw storageError(error);
  });
}
