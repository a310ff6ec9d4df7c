/** What the store needs of the place where it runs. That is a browser, unless src/node has put its own in. */

export type Lock = Pick<LockOptions, 'mode' | 'signal'>;

/** An open file that is read without awaiting, as llama.cpp must. */
export interface SyncReader {
  /** Fills `target` with the bytes from `at` on, and gives how many there were. */
  read(target: Uint8Array, options: { at: number }): number;
  close(): void;
}

export interface Platform {
  /** The URL against which paths resolve. */
  baseUrl(): string;
  /** The directory that holds all that is stored. Rejects where there is none. */
  storageRoot(): Promise<FileSystemDirectoryHandle>;
  /** Whether this thread can write there. */
  canWrite(): boolean;
  /** Waits for a lock that all users of the store share, and gives the function that releases it. */
  lock(name: string, options?: Lock): Promise<() => void>;
  /** Only a worker can call this. */
  openReader(file: Blob, handle?: FileSystemFileHandle): Promise<SyncReader>;
  /** Where sources may be files on a disk: the `file:` URL that a text names, if it names one. */
  findFile?(text: string): string | undefined;
  openFile?(url: string): Promise<Blob>;
}

// TypeScript's DOM library lacks these, since pages do not have them.
type SharableHandle = FileSystemFileHandle & {
  createSyncAccessHandle(options: { mode: 'read-only' }): Promise<SyncReader & { getSize(): number }>;
};
declare const FileSystemSyncAccessHandle: { prototype: object };
declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

export const platform: Platform = {
  baseUrl: () => globalThis.document?.baseURI ?? globalThis.location?.href,
  async storageRoot() {
    if (!navigator.locks) throw new Error('Tabs cannot share a store without locks.');
    return navigator.storage.getDirectory();
  },
  canWrite: () => 'createSyncAccessHandle' in FileSystemFileHandle.prototype,
  lock: (name, options = {}) =>
    new Promise((granted, failed) => {
      navigator.locks.request(name, options, () => new Promise<void>((release) => granted(release))).catch(failed);
    }),
  openReader: async (file, handle) => (handle && (await openShared(handle, file))) ?? blobReader(file),
};

/** A stored file's own handle reads straight into the engine's memory. Not every browser lets tabs share one. */
async function openShared(handle: FileSystemFileHandle, file: Blob): Promise<SyncReader | undefined> {
  if (!('mode' in FileSystemSyncAccessHandle.prototype)) return undefined;
  const reader = await (handle as SharableHandle).createSyncAccessHandle({ mode: 'read-only' }).catch(() => undefined);
  if (reader?.getSize() === file.size) return reader;
  reader?.close();
  return undefined;
}

function blobReader(file: Blob): SyncReader {
  return {
    read(target, { at }) {
      const bytes = new FileReaderSync().readAsArrayBuffer(file.slice(at, at + target.length));
      target.set(new Uint8Array(bytes));
      return bytes.byteLength;
    },
    close() {},
  };
}
