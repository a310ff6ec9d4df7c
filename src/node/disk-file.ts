import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { SyncReader } from '../store/platform.js';

/**
 * A file on disk, or a stretch of one, as a `File`. Node's own `openAsBlob` has no way to read without awaiting, which
 * is how llama.cpp reads.
 */
export class DiskFile extends File {
  readonly #path: string;
  readonly #start: number;
  readonly #size: number;
  readonly #modified: number;

  static async open(path: string): Promise<DiskFile> {
    const stats = await stat(path);
    if (!stats.isFile()) throw Object.assign(new Error(`${path} is not a file`), { code: 'EISDIR' });
    return new DiskFile(path, 0, stats.size, stats.mtimeMs);
  }

  private constructor(path: string, start: number, size: number, lastModified: number) {
    super([], basename(path), { lastModified });
    this.#path = path;
    this.#start = start;
    this.#size = size;
    this.#modified = lastModified;
  }

  override get size(): number {
    return this.#size;
  }

  override slice(start = 0, end = this.size): DiskFile {
    const size = Math.max(0, Math.min(end, this.size) - start);
    return new DiskFile(this.#path, this.#start + start, size, this.#modified);
  }

  override async arrayBuffer(): Promise<ArrayBuffer> {
    const bytes = new Uint8Array(this.size);
    const reader = this.openReader();
    try {
      reader.read(bytes, { at: 0 });
      return bytes.buffer;
    } finally {
      reader.close();
    }
  }

  override async text(): Promise<string> {
    return new TextDecoder().decode(await this.arrayBuffer());
  }

  override stream(): ReadableStream<Uint8Array<ArrayBuffer>> {
    throw new DOMException('A file on disk is read in slices.', 'NotSupportedError');
  }

  /** As in a browser, a file that has changed since it was opened cannot be read. */
  openReader(): SyncReader {
    if (statSync(this.#path, { throwIfNoEntry: false })?.mtimeMs !== this.#modified) {
      throw new DOMException(`${this.#path} has changed.`, 'NotReadableError');
    }
    const descriptor = openSync(this.#path, 'r');
    return {
      read: (target, { at }) => readSync(descriptor, target, 0, target.length, this.#start + at),
      close: () => closeSync(descriptor),
    };
  }
}
