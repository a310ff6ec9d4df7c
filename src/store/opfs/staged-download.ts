import type { FileVersion } from '../download/partial-file.js';
import { type PartialFile, partialFileInMemory } from '../download/partial-file.js';
import type { RemoteFile } from '../sources/list-repo.js';
import { withoutSignature } from '../sources/signed-url.js';
import { DOWNLOAD_MANIFEST, entryId, MODEL_MANIFEST, readEntry } from './entry.js';
import { fileOf, removeIfPresent, removeWhere } from './file-system.js';
import { acquire } from './locks.js';
import { type FileRecord, FORMAT_VERSION, type Manifest } from './manifest.js';
import { openHandle, type SyncHandle, writeAll, writeFile } from './sync-files.js';

/**
 * A download on its way into an entry. Its files lie beside the entry's present model, if there is one, and take that
 * model's place only on `commit`. The caller holds the entry's `write` lock.
 */
export class StagedDownload {
  readonly parts: PartialFile[] = [];
  readonly #store: FileSystemDirectoryHandle;
  readonly #id: string;
  readonly #source: string;
  readonly #records: FileRecord[] = [];
  readonly #handles = new Set<SyncHandle>();

  constructor(store: FileSystemDirectoryHandle, id: string, source: string) {
    this.#store = store;
    this.#id = id;
    this.#source = source;
  }

  /** Makes a part of each file, with the bytes of an earlier download of the same file. */
  async open(remotes: readonly RemoteFile[]): Promise<void> {
    const earlier = (await readEntry(this.#store, this.#id)).download?.manifest.files ?? [];
    for (const [index, remote] of remotes.entries()) {
      const resumed = index < earlier.length && isSameFile(earlier[index], remote) ? earlier[index] : undefined;
      const name = resumed?.name ?? `${crypto.randomUUID()}.gguf`;
      this.#records.push({ ...resumed, name, url: withoutSignature(remote.url), sha256: remote.sha256 });
    }
    await this.#save(DOWNLOAD_MANIFEST);
    await this.#sweep({ keepDownload: true });
    for (const [index, remote] of remotes.entries()) this.parts.push(await this.#openPart(remote, index));
  }

  /** Makes the finished parts the entry's model, once no load is reading the one that they replace. */
  async commit(signal: AbortSignal): Promise<void> {
    for (const [index, { size, remote }] of this.parts.entries()) {
      const { name, url, sha256, etag, lastModified } = this.#records[index];
      const signed = url !== remote.url && { etag, lastModified, signedUrlHash: await entryId(remote.url) };
      this.#records[index] = { name, url, size, sha256, ...signed };
    }
    const release = await acquire(this.#id, 'read', { signal });
    try {
      await this.#save(MODEL_MANIFEST);
      await this.#sweep({ keepDownload: false });
    } finally {
      release();
    }
  }

  /** Ends the writing, and gives a part in memory for each file, with the bytes so far. */
  async copyToMemory(remotes: readonly RemoteFile[]): Promise<PartialFile[]> {
    const copies = remotes.map(partialFileInMemory);
    for (const [index, part] of this.parts.entries()) {
      await copies[index].restart(part.version);
      // A Blob of the file itself would die with the file, so the bytes pass through here.
      const reader = (await part.finish()).slice(0, part.size).stream().getReader();
      for (let next = await reader.read(); !next.done; next = await reader.read()) copies[index].append(next.value);
    }
    return copies;
  }

  /** Leaves the bytes so far for a later load, or frees them. */
  async close({ keep }: { keep: boolean }): Promise<void> {
    for (const handle of this.#handles) handle.close();
    if (!keep) await this.#sweep({ keepDownload: false });
  }

  async #openPart(remote: RemoteFile, index: number): Promise<PartialFile> {
    const { name, url, size, etag, lastModified } = this.#records[index];
    const file = await (await this.#directory()).getFileHandle(name, { create: true });
    const handle = await openHandle(file);
    this.#handles.add(handle);
    const part = {
      remote,
      size: handle.getSize(),
      version: { size, etag, lastModified } as FileVersion,
      restart: async (version: FileVersion) => {
        // The file is emptied before the manifest is saved, so that a crash cannot leave old bytes under a new version.
        handle.truncate(0);
        part.size = 0;
        part.version = version;
        this.#records[index] = { name, url, sha256: remote.sha256, ...version };
        await this.#save(DOWNLOAD_MANIFEST);
      },
      append(chunk: Uint8Array) {
        writeAll(handle, chunk, part.size);
        part.size += chunk.length;
      },
      finish: () => {
        if (this.#handles.has(handle)) handle.flush();
        handle.close();
        this.#handles.delete(handle);
        return fileOf(file);
      },
    };
    return part;
  }

  async #save(name: string): Promise<void> {
    await writeManifest(await this.#directory(), name, this.#source, this.#records);
  }

  /** Removes all that is neither the entry's model nor, if it is to be kept, this download. */
  async #sweep({ keepDownload }: { keepDownload: boolean }): Promise<void> {
    const { model } = await readEntry(this.#store, this.#id);
    const kept = [
      ...(model ? [MODEL_MANIFEST, ...model.manifest.files.map(({ name }) => name)] : []),
      ...(keepDownload ? [DOWNLOAD_MANIFEST, ...this.#records.map(({ name }) => name)] : []),
    ];
    if (kept.length === 0) return removeIfPresent(this.#store, this.#id);
    await removeWhere(await this.#directory(), (name) => !kept.includes(name));
  }

  #directory(): Promise<FileSystemDirectoryHandle> {
    return this.#store.getDirectoryHandle(this.#id, { create: true });
  }
}

/**
 * Compares hashes where both are known. One may be missing, as when the hub's listing failed, and then URLs are
 * compared.
 */
function isSameFile(record: FileRecord, { url, sha256 }: RemoteFile): boolean {
  if (record.sha256 && sha256) return record.sha256 === sha256;
  return withoutSignature(record.url) === withoutSignature(url);
}

export async function writeManifest(
  directory: FileSystemDirectoryHandle,
  name: string,
  source: string,
  files: readonly FileRecord[],
): Promise<void> {
  const bytes = new TextEncoder().encode(JSON.stringify({ version: FORMAT_VERSION, source, files } satisfies Manifest));
  await writeFile(directory, name, [bytes]);
}
