/** Helpers for the origin private file system that both the page and the worker can use. */
import { messageOf, ToolmaskError } from '../../errors.js';
import { platform } from '../platform.js';

/**
 * Gives undefined if the directory is missing, and where there is no storage, as over plain http and in some private
 * windows.
 */
export async function openTopDirectory(
  name: string,
  options: { create: boolean },
): Promise<FileSystemDirectoryHandle | undefined> {
  try {
    return await (await platform.storageRoot()).getDirectoryHandle(name, options);
  } catch {
    return undefined;
  }
}

const handles = new WeakMap<Blob, FileSystemFileHandle>();

/** A stored file's bytes. `handleOf` leads back from them to the file. */
export async function fileOf(handle: FileSystemFileHandle): Promise<File> {
  const file = await handle.getFile();
  handles.set(file, handle);
  return file;
}

export const handleOf = (file: Blob): FileSystemFileHandle | undefined => handles.get(file);

export async function listNames(directory: FileSystemDirectoryHandle): Promise<string[]> {
  const names: string[] = [];
  for await (const name of directory.keys()) names.push(name);
  return names;
}

export async function removeIfPresent(directory: FileSystemDirectoryHandle, name: string): Promise<void> {
  await ifPresent(onceUnlocked(() => directory.removeEntry(name, { recursive: true })));
}

export async function removeWhere(
  directory: FileSystemDirectoryHandle,
  test: (name: string) => boolean,
): Promise<void> {
  for (const name of await listNames(directory)) if (test(name)) await removeIfPresent(directory, name);
}

const UNLOCK_ATTEMPTS = 50;
const UNLOCK_WAIT_MS = 100;

/**
 * Tries `action` again for as long as its file is locked. Another tab may be writing it, and a tab that has closed
 * gives up its files a moment later than its Web Locks.
 */
export async function onceUnlocked<T>(action: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await action();
    } catch (error) {
      const locked = isNamed(error, 'NoModificationAllowedError', 'InvalidStateError', 'NotReadableError');
      if (!locked || attempt === UNLOCK_ATTEMPTS) throw error;
      await new Promise((resolve) => setTimeout(resolve, UNLOCK_WAIT_MS));
    }
  }
}

export function isNamed(error: unknown, ...names: string[]): boolean {
  return error instanceof Error && names.includes(error.name);
}

/** Makes sure that no raw exception of the browser's storage reaches the app. */
export function storageError(cause: unknown): ToolmaskError {
  if (cause instanceof ToolmaskError) return cause;
  const advice =
    "Try again. If it keeps failing, close this site's other tabs, or remove the model with removeModel().";
  return new ToolmaskError('storage-failed', `Storage failed (${messageOf(cause)}). ${advice}`, {
    cause,
  });
}

/** Gives undefined in the place of a file or a directory that is not there. */
export async function ifPresent<T>(lookup: Promise<T> | undefined): Promise<T | undefined> {
  try {
    return await lookup;
  } catch (error) {
    if (isNamed(error, 'NotFoundError', 'TypeMismatchError')) return undefined;
    throw error;
  }
}
