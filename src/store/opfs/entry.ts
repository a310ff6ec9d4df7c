/**
 * The layout of the store. It has one directory for each model, which is called an entry and is named by the hash of
 * the model's source. An entry holds GGUF files and up to two manifests. One lists the files of the whole, checked
 * model, and the other those of a download in progress. A file counts only if a manifest lists it, so writing the first
 * manifest is what makes a download the model, and a crash at any point leaves nothing that passes for one.
 */
import { bytesIn } from '../sizes.js';
import { fileOf, ifPresent, onceUnlocked, openTopDirectory } from './file-system.js';
import { type Manifest, parseManifest } from './manifest.js';

/** Lists the files of a model that is whole and checked. */
export const MODEL_MANIFEST = 'model.json';
/** Lists the files of a download in progress. A model that the download will replace stays usable until it is done. */
export const DOWNLOAD_MANIFEST = 'download.json';

const STORE_DIRECTORY = 'toolmask';

/** What one entry holds. */
export interface EntryContents {
  /** A later release wrote the entry, so this one must neither use nor change it. */
  readonly newer?: boolean;
  readonly model?: { readonly manifest: Manifest; readonly files: File[] };
  readonly download?: { readonly manifest: Manifest; readonly bytes: number };
}

/** The directory of all entries, or undefined where there is no storage. */
export function openStore(): Promise<FileSystemDirectoryHandle | undefined> {
  return openTopDirectory(STORE_DIRECTORY, { create: true });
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
  return ifPresent(directory.getFileHandle(name).then(fileOf));
}

async function readManifest(
  directory: FileSystemDirectoryHandle,
  name: string,
): Promise<ReturnType<typeof parseManifest>> {
  const text = await onceUnlocked(async () => ifPresent((await readFile(directory, name))?.text()));
  return text === undefined ? undefined : parseManifest(text);
}
