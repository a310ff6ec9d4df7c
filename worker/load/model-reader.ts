import { createXXHash128, type IHasher } from 'hash-wasm';
import { messageOf, ToolmaskError } from '../../src/errors.js';
import { handleOf } from '../../src/store/opfs/file-system.js';
import { platform, type SyncReader } from '../../src/store/platform.js';
import type { ReportProgress } from '../../src/store/progress.js';
import { bytesIn } from '../../src/store/sizes.js';
import type { VirtualFile } from '../llama/files.js';

/** A read may cross to another process, so the header's many small ones are served from a larger one. */
const SMALLEST_READ = 2 ** 18;
/** A read may be copied once, so this is all the memory that a load takes beyond the model's own. */
const LARGEST_READ = 2 ** 23;
const REPORT_INTERVAL_MS = 50;

/** Lets llama.cpp read a model's files, and meanwhile reports how far it is and hashes what it has read. */
export class ModelReader {
  readonly #total: number;
  readonly #hasher: IHasher;
  readonly #onProgress: ReportProgress;
  readonly #readers: SyncReader[] = [];
  #loaded = 0;
  #lastReport = 0;

  static async create(files: readonly Blob[], onProgress: ReportProgress): Promise<ModelReader> {
    return new ModelReader(bytesIn(files), await createXXHash128(), onProgress);
  }

  private constructor(total: number, hasher: IHasher, onProgress: ReportProgress) {
    this.#total = total;
    this.#hasher = hasher.init();
    this.#onProgress = onProgress;
  }

  /** Stands for every byte that llama.cpp has read. Call it once, after the load. */
  fingerprint(): string {
    return this.#hasher.digest();
  }

  async open(file: Blob): Promise<VirtualFile> {
    const handle = handleOf(file);
    const reader = await platform.openReader(file, handle).catch(failToRead);
    this.#readers.push(reader);
    // A stored file never changes, and its name is a random one, so its bytes need not be hashed.
    if (handle) this.#hasher.update(`${(file as File).name} ${file.size}`);

    const fill = (target: Uint8Array, at: number): void => {
      try {
        if (reader.read(target, { at }) !== target.length) throw new Error('It is shorter than it was.');
      } catch (cause) {
        failToRead(cause);
      }
      if (!handle) this.#hasher.update(target);
    };
    let piece = new Uint8Array();
    let pieceStart = 0;
    const read = (target: Uint8Array, position: number): void => {
      if (target.length >= SMALLEST_READ) {
        for (let done = 0; done < target.length; done += LARGEST_READ) {
          const part = target.subarray(done, done + LARGEST_READ);
          fill(part, position + done);
          this.#report(part.length);
        }
        return;
      }
      if (position < pieceStart || position + target.length > pieceStart + piece.length) {
        [piece, pieceStart] = [new Uint8Array(Math.min(SMALLEST_READ, file.size - position)), position];
        fill(piece, position);
      }
      target.set(piece.subarray(position - pieceStart, position - pieceStart + target.length));
      this.#report(target.length);
    };
    return { size: file.size, read };
  }

  close(): void {
    for (const reader of this.#readers.splice(0)) reader.close();
  }

  /** The worker is busy throughout, so no timer can thin the reports out. */
  #report(bytes: number): void {
    this.#loaded = Math.min(this.#loaded + bytes, this.#total);
    if (performance.now() - this.#lastReport < REPORT_INTERVAL_MS) return;
    this.#lastReport = performance.now();
    this.#onProgress({ phase: 'load', loaded: this.#loaded, total: this.#total });
  }
}

function failToRead(cause: unknown): never {
  const advice = 'If the file was moved or changed, open it again.';
  throw new ToolmaskError('storage-failed', `The model's file cannot be read: ${messageOf(cause)} ${advice}`);
}
