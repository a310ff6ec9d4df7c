/**
 * Writes files through sync access handles, which only workers have. A writable stream would lose all that it has
 * written when its tab closes, while these keep it, so that a download can be resumed.
 */
import { onceUnlocked } from './file-system.js';

/** TypeScript's DOM library lacks this type, since pages do not have it. */
export interface SyncHandle {
  getSize(): number;
  write(bytes: Uint8Array, options: { at: number }): number;
  truncate(size: number): void;
  flush(): void;
  close(): void;
}
type WorkerFileHandle = FileSystemFileHandle & { createSyncAccessHandle(): Promise<SyncHandle> };

export function openHandle(file: FileSystemFileHandle): Promise<SyncHandle> {
  return onceUnlocked(() => (file as WorkerFileHandle).createSyncAccessHandle());
}

export function writeAll(handle: SyncHandle, bytes: Uint8Array, at: number): void {
  // Some browsers report a full quota only by the count.
  if (handle.write(bytes, { at }) !== bytes.length) throw new DOMException('A write fell short.', 'QuotaExceededError');
}

/** Makes these pieces the whole content of a file. */
export async function writeFile(
  directory: FileSystemDirectoryHandle,
  name: string,
  pieces: readonly Uint8Array[],
): Promise<void> {
  const handle = await openHandle(await directory.getFileHandle(name, { create: true }));
  try {
    let size = 0;
    for (const piece of pieces) {
      writeAll(handle, piece, size);
      size += piece.length;
    }
    handle.truncate(size);
    handle.flush();
  } finally {
    handle.close();
  }
}
