import { messageOf, ToolmaskError } from '../../errors.js';
import { type Manifest, parseManifest } from './manifest.js';

/** Lists the files of a model that is whole and checked. */
export const MODEL_MANIFEST = 'model.json';
/** Lists the files of a download in progress, which leaves a model that it will replace alone until it is done. */
export const DOWNLOAD_MANIFEST = 'download.json';

const STORE_DIRECTORY = 'toolmask';

/** What one entry holds. */
export interface EntryContents {
  /** A later release wrote the entry, so this one must neither use nor change it. */
  readonly newer?: boolean;
  readonly model?: { readonly manifest: Manifest; readonly files: File[] };
  readonly download?: { readonly manifest: Manifest; readonly bytes: number };
}

/** The directory of all entries, or undefined where there is no storage: plain http, and some private windows. */
export async function openStore(): Promise<FileSystemDirectoryHandle | undefined> {
  if (!globalThis.navigator?.locks || !navigator.storage?.getDirectory) return undefined;
  try {
    const root = await navigator.storage.getDirectory();
    return await root.getDirectoryHandle(STORE_DIRECTORY, { create: true });
  } catch {
    return undefined;
  }
}

/** The name of a source's directory, and of its locks. */
export async function entryId(key: string): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(key));
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

export async function readEntry(store: FileSystemDirectoryHandle, id: string): Promise<EntryContents> {
  const directory = await ifPresent(store.getDirectoryHandle(id));
  if (!directory) return {};
  const model = await readManifest(directory, MODEL_MANIFEST);
  const download = await readManifest(directory, DOWNLOAD_MANIFEST);
  if (model === 'newer' || download === 'newer') return { newer: true };

  const filesOf = async (manifest: Manifest | undefined) =>
    (await Promise.all(manifest?.files.map(({ name }) => readFile(directory, name)) ?? [])).filter((file) => !!file);
  const files = await filesOf(model);
  const whole = model?.files.every(({ size }, index) => index < files.length && files[index].size === size);
  return {
    model: model && whole ? { manifest: model, files } : undefined,
    download: download && { manifest: download, bytes: bytesIn(await filesOf(download)) },
  };
}

function readFile(directory: FileSystemDirectoryHandle, name: string): Promise<File | undefined> {
  return ifPresent(directory.getFileHandle(name).then((handle) => handle.getFile()));
}

export function bytesIn(files: readonly { readonly size: number }[]): number {
  return files.reduce((sum, file) => sum + file.size, 0);
}

export async function removeEntry(store: FileSystemDirectoryHandle, id: string): Promise<void> {
  await ifPresent(onceUnlocked(() => store.removeEntry(id, { recursive: true })));
}

const UNLOCK_ATTEMPTS = 50;
const UNLOCK_WAIT_MS = 100;

/** Waits out a file that another tab is writing, or that a closed tab gives up a moment after its Web Locks. */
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
  return new ToolmaskError('storage-failed', `The browser's storage failed (${messageOf(cause)}). ${advice}`, {
    cause,
  });
}

async function readManifest(
  directory: FileSystemDirectoryHandle,
  name: string,
): Promise<ReturnType<typeof parseManifest>> {
  const text = await onceUnlocked(async () => ifPresent((await readFile(directory, name))?.text()));
  return text === undefined ? undefined : parseManifest(text);
}

async function ifPresent<T>(lookup: Promise<T> | undefined): Promise<T | undefined> {
  try {
    return await lookup;
  } catch (error) {
    if (isNamed(error, 'NotFoundError', 'TypeMismatchError')) return undefined;
    throw error;
  }
}
