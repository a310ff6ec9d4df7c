/** What the store needs of the place where it runs. That is a browser, unless src/node has put its own in. */

export type Lock = Pick<LockOptions, 'mode' | 'signal'>;

/** Fills `target` with a file's bytes from `position` on, and gives how many there were. */
export type ReadSync = (target: Uint8Array, position: number) => number;

export interface Platform {
  /** The URL against which paths resolve. */
  baseUrl(): string;
  /** The directory that holds all that is stored. Rejects where there is none. */
  storageRoot(): Promise<FileSystemDirectoryHandle>;
  /** Whether this thread can write there. */
  canWrite(): boolean;
  /** Waits for a lock that all users of the store share, and gives the function that releases it. */
  lock(name: string, options?: Lock): Promise<() => void>;
  /** A way for a worker to read a file without awaiting. */
  readerOf(file: Blob): ReadSync;
  /** Where sources may be files on a disk: the `file:` URL that a text names, if it names one. */
  findFile?(text: string): string | undefined;
  openFile?(url: string): Promise<Blob>;
}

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
  readerOf: (file) => (target, position) => {
    const bytes = new FileReaderSync().readAsArrayBuffer(file.slice(position, position + target.length));
    target.set(new Uint8Array(bytes));
    return bytes.byteLength;
  },
};
