/**
 * Where stored prompts lie, and how they are deleted. This is apart from stored-prompts.ts so that the page needs none
 * of that file.
 */
import { listNames, openTopDirectory, removeWhere, storageError } from '../opfs/file-system.js';
import { platform } from '../platform.js';

const FOLDER = 'toolmask-prompts';
/** Holds an empty folder named `<prefix>.<time>` for the latest removal of each prefix. A page can write no file. */
const REMOVALS = 'toolmask-prompt-removals';

/** Gives undefined where there is no storage, or if no prompt was ever stored and `create` is false. */
export const openFolder = (create: boolean) => openTopDirectory(FOLDER, { create });

/** Holds the lock under which any tab writes or deletes a file. Readers take no lock, and check what they get. */
export async function whileChanging<T>(change: () => Promise<T>): Promise<T> {
  const release = await platform.lock(FOLDER);
  return change().finally(release);
}

/**
 * Deletes the prompts whose file names start so, and cancels those that any tab has begun to store. A name starts with
 * the id of its model's entry.
 */
export async function removePrompts(prefix: string): Promise<void> {
  const time = Date.now();
  const removals = await openTopDirectory(REMOVALS, { create: true });
  if (!removals && !(await openFolder(false))) return;
  await whileChanging(async () => {
    const folder = await openFolder(false);
    if (folder) await removeWhere(folder, (name) => name.startsWith(prefix));
    if (!removals) return;
    await removeWhere(removals, (name) => name.startsWith(prefix) && Number(name.split('.')[1]) < time);
    await removals.getDirectoryHandle(`${prefix}.${time}`, { create: true });
  });
}

/** Whether a prompt of this name would have been deleted since that time. The caller holds the lock. */
export async function wasRemoved(name: string, since: number): Promise<boolean> {
  const removals = await openTopDirectory(REMOVALS, { create: false });
  return (removals ? await listNames(removals) : []).some((removal) => {
    const [prefix, time] = removal.split('.');
    // A removal that lies ahead was made under a clock that has since been set back.
    return name.startsWith(prefix) && since <= Number(time) && Number(time) <= Date.now();
  });
}

/**
 * Deletes every prompt that `chat.prepare({ store: true })` has stored, for all models, and cancels the stores that are
 * under way. Call it when a user signs out. Loaded models keep what they have in memory.
 *
 * @example
 * signOutButton.onclick = () => clearPrompts();
 */
export async function clearPrompts(): Promise<void> {
  await removePrompts('').catch((error) => {
    throw storageError(error);
  });
}
