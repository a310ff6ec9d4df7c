/** A folder on disk, with as much of the origin private file system's interface as the store uses. */
import { closeSync, constants, fstatSync, fsyncSync, ftruncateSync, openSync, writeSync } from 'node:fs';
import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { SyncHandle } from '../store/opfs/sync-files.js';
import { DiskFile } from './disk-file.js';

export class DiskFolder {
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
  }

  async getDirectoryHandle(name: string, { create = false } = {}): Promise<DiskFolder> {
    const path = join(this.#path, name);
    if (create) await mkdir(path, { recursive: true, mode: 0o700 });
    if (!(await stat(path).catch(asInBrowsers)).isDirectory()) throw new DOMException(path, 'TypeMismatchError');
    return new DiskFolder(path);
  }

  /** The file is made when it is first opened for writing. */
  async getFileHandle(name: string) {
    const path = join(this.#path, name);
    return {
      getFile: () => DiskFile.open(path).catch(asInBrowsers),
      createSyncAccessHandle: async () => openForWriting(path),
    };
  }

  async *keys(): AsyncIterable<string> {
    yield* await readdir(this.#path).catch(asInBrowsers);
  }

  removeEntry(name: string): Promise<void> {
    return rm(join(this.#path, name), { recursive: true, force: true });
  }
}

function openForWriting(path: string): SyncHandle {
  const descriptor = openSync(path, constants.O_RDWR | constants.O_CREAT);
  let isOpen = true;
  return {
    getSize: () => fstatSync(descriptor).size,
    write(bytes, { at }) {
      // A write that falls short would send the download into memory. The next one fails, and names the cause.
      for (let done = 0; done < bytes.length; ) done += writeSync(descriptor, bytes, done, undefined, at + done);
      return bytes.length;
    },
    truncate: (size) => ftruncateSync(descriptor, size),
    flush: () => fsyncSync(descriptor),
    close() {
      if (isOpen) closeSync(descriptor);
      isOpen = false;
    },
  };
}

function asInBrowsers(error: NodeJS.ErrnoException): never {
  throw ['ENOENT', 'ENOTDIR', 'EISDIR'].includes(error.code ?? '')
    ? new DOMException(error.message, 'NotFoundError')
    : error;
}
