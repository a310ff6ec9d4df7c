import { closeSync, openSync, readSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';

/**
 * A file on disk, or a stretch of one, as a `File`. Node's own `openAsBlob` has no way to read without awaiting, which
 * is how llama.cpp reads.
 */
export class DiskFile extends File {
  readonly #path: string;
  readonly #start: number;
  readonly #size: number;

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
  }

  override get size(): number {
    return this.#size;
  }

  override slice(start = 0, end = this.size): DiskFile {
    const size = Math.max(0, Math.min(end, this.size) - start);
    return new DiskFile(this.#path, this.#start + start, size, this.lastModified);
  }

  override async arrayBuffer(): Promise<ArrayBuffer> {
    const bytes = new Uint8Array(this.size);
    const length = this.readInto(bytes, 0);
    return length === this.size ? bytes.buffer : bytes.buffer.slice(0, length);
  }

  override async text(): Promise<string> {
    return new TextDecoder().decode(await this.arrayBuffer());
  }

  override stream(): ReadableStream<Uint8Array<ArrayBuffer>> {
    throw new DOMException('A file on disk is read in slices.', 'NotSupportedError');
  }

  readInto(target: Uint8Array, position: number): number {
    const descriptor = openSync(this.#path, 'r');
    try {
      return readSync(descriptor, target, 0, target.length, this.#start + position);
    } finally {
      closeSync(descriptor);
    }
  }
}
