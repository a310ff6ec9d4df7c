import { DOWNLOAD_MANIFEST, MODEL_MANIFEST, onceUnlocked, readEntry, removeEntry } from './entry.js';
import type { RemoteFile } from './hub.js';
import { acquire } from './locks.js';
import { type FileRecord, FORMAT_VERSION, type Manifest, type Validators } from './manifest.js';
import type { Part } from './part.js';

/** Workers only, so TypeScript's DOM library lacks it. Unlike a writable stream, it keeps what a closed tab wrote. */
interface SyncHandle {
  getSize(): number;
  write(bytes: Uint8Array, options: { at: number }): number;
  truncate(size: number): void;
  flush(): void;
  close(): void;
}
type WorkerFileHandle = FileSystemFileHandle & { createSyncAccessHandle(): Promise<SyncHandle> };

export function canWrite(): boolean {
  return 'createSyncAccessHandle' in FileSystemFileHandle.prototype;
}

/** A download on its way into an entry. Its owner holds the entry's `write` lock. */
export class Staging {
  readonly parts: Part[] = [];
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

  /** Makes a part of each file, with the bytes of an earlier download of the same URL and hash. */
  async open(remotes: readonly RemoteFile[]): Promise<void> {
    const earlier = (await readEntry(this.#store, this.#id)).download?.manifest.files ?? [];
    for (const { url, sha256 } of remotes) {
      const resumed = earlier.find((record) => record.url === url && record.sha256 === sha256);
      this.#records.push(resumed ?? { name: `${crypto.randomUUID()}.gguf`, url, sha256 });
    }
    await this.#save(DOWNLOAD_MANIFEST);
    await this.#sweep({ keepDownload: true });
    for (const [index, remote] of remotes.entries()) this.parts.push(await this.#openPart(remote, index));
  }

  /** Makes the finished parts the entry's model, once no load is reading the one that they replace. */
  async commit(signal: AbortSignal): Promise<void> {
    for (const [index, { size }] of this.parts.entries()) {
      const { name, url, sha256 } = this.#records[index];
      this.#records[index] = { name, url, size, sha256 };
    }
    const release = await acquire(this.#id, 'read', { signal });
    try {
      await this.#save(MODEL_MANIFEST);
      await this.#sweep({ keepDownload: false });
    } finally {
      release();
    }
  }

  /** Leaves the bytes so far for a later load, or frees them. */
  async close({ keep }: { keep: boolean }): Promise<void> {
    for (const handle of this.#handles) handle.close();
    if (!keep) await this.#sweep({ keepDownload: false });
  }

  async #openPart(remote: RemoteFile, index: number): Promise<Part> {
    const { name, size, etag, lastModified } = this.#records[index];
    const file = await (await this.#directory()).getFileHandle(name, { create: true });
    const handle = await openHandle(file);
    this.#handles.add(handle);
    const part = {
      remote,
      size: handle.getSize(),
      validators: { size, etag, lastModified } as Validators,
      restart: async (validators: Validators) => {
        // In this order, so that a crash cannot leave old bytes under new validators.
        handle.truncate(0);
        part.size = 0;
        part.validators = validators;
        this.#records[index] = { name, url: remote.url, sha256: remote.sha256, ...validators };
        await this.#save(DOWNLOAD_MANIFEST);
      },
      append(chunk: Uint8Array) {
        writeAll(handle, chunk, part.size);
        part.size += chunk.length;
      },
      finish() {
        handle.flush();
        handle.close();
        return file.getFile();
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
    if (kept.length === 0) return removeEntry(this.#store, this.#id);
    const directory = await this.#directory();
    const unwanted: string[] = [];
    for await (const name of directory.keys()) if (!kept.includes(name)) unwanted.push(name);
    for (const name of unwanted) await onceUnlocked(() => directory.removeEntry(name, { recursive: true }));
  }

  #directory(): Promise<FileSystemDirectoryHandle> {
    return this.#store.getDirectoryHandle(this.#id, { create: true });
  }
}

export async function writeManifest(
  directory: FileSystemDirectoryHandle,
  name: string,
  source: string,
  files: readonly FileRecord[],
): Promise<void> {
  const bytes = new TextEncoder().encode(JSON.stringify({ version: FORMAT_VERSION, source, files } satisfies Manifest));
  const handle = await openHandle(await directory.getFileHandle(name, { create: true }));
  try {
    writeAll(handle, bytes, 0);
    handle.truncate(bytes.length);
    handle.flush();
  } finally {
    handle.close();
  }
}

function openHandle(file: FileSystemFileHandle): Promise<SyncHandle> {
  return onceUnlocked(() => (file as WorkerFileHandle).createSyncAccessHandle());
}

function writeAll(handle: SyncHandle, bytes: Uint8Array, at: number): void {
  // Some browsers report a full quota only by the count.
  if (handle.write(bytes, { at }) !== bytes.length) throw new DOMException('A write fell short.', 'QuotaExceededError');
}
