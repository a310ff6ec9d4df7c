/**
 * Where stored prompts lie, and how they are deleted. This is apart from stored-prompts.ts so that the page needs none
 * of that file.
 */
import { listNames, openTopDirectory, removeIfPresent, storageError } from '../opfs/file-system.js';
import { platform } from '../platform.js';

const FOLDER = 'toolmask-prompts';

/** Gives undefined where there is no storage, or if no prompt was ever stored and `create` is false. */
export const openFolder = (create: boolean) => openTopDirectory(FOLDER, { create });

/** Holds the lock under which any tab writes or deletes a file. Readers take no lock, and check what they get. */
export async function whileChanging<T>(change: () => Promise<T>): Promise<T> {
  const release = await platform.lock(FOLDER);
  return change().finally(release);
}

/** Deletes the prompts whose file names start so. A name starts with the id of its model's entry. */
export async function removePrompts(prefix: string): Promise<void> {
  const folder = await openFolder(false);
  if (!folder) return;
  await whileChanging(async () => {
    for (const name of await listNames(folder)) if (name.startsWith(prefix)) await removeIfPresent(folder, name);
  });
}

/**
 * Deletes every prompt that `chat.prepare({ store: true })` has stored, for all models. Call it when a user signs out.
 * Loaded models keep what they have in memory.
 *
 * @example
 * signOutButton.onclick = () => clearPrompts();
 */
export async function clearPrompts(): Promise<void> {
  await removePrompts('').catch((error) => {
    throw storageError(error);
  });
}
