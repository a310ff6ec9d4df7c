import type { Runtime } from './runtime.js';

/** A file that llama.cpp opens by name, whose bytes go straight between their source and its memory. */
export interface VirtualFile {
  readonly size: number;
  /** Fills `target`, which never reaches past the file's end. */
  read?(target: Uint8Array, position: number): void;
  write?(source: Uint8Array, position: number): void;
}

/** Runs `work` while llama.cpp can open these files by their paths. */
export async function withFiles<T>(
  runtime: Runtime,
  files: Readonly<Record<string, VirtualFile>>,
  work: () => Promise<T>,
): Promise<T> {
  const { FS } = runtime.glue;
  for (const [path, file] of Object.entries(files)) {
    const node = FS.create(path);
    node.usedBytes = file.read ? file.size : 0;
    const transfer =
      (direction: 'read' | 'write') =>
      (_stream: unknown, _heap: unknown, address: number, wanted: number, position: number): number => {
        const length = Math.max(0, Math.min(wanted, file.size - position));
        if (length > 0) file[direction]?.(runtime.heap.bytes(address >>> 0, length), position);
        return length;
      };
    node.stream_ops = { ...node.stream_ops, read: transfer('read'), write: transfer('write') };
  }
  try {
    return await work();
  } finally {
    for (const path of Object.keys(files)) FS.unlink(path);
  }
}

export function readableBytes(bytes: Uint8Array): VirtualFile {
  return {
    size: bytes.length,
    read: (target, position) => target.set(bytes.subarray(position, position + target.length)),
  };
}
