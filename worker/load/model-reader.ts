import type { IHasher } from 'hash-wasm';
import { messageOf, ToolmaskError } from '../../src/errors.js';
import { platform } from '../../src/store/platform.js';
import type { ReportProgress } from '../../src/store/progress.js';
import { bytesIn } from '../../src/store/sizes.js';
import type { VirtualFile } from '../llama/files.js';

/** Each read crosses to another process, so the header's many small ones are served from a larger one. */
const SMALLEST_READ = 2 ** 18;
/** A read is copied once, so this is all the memory that a load takes beyond the model's own. */
const LARGEST_READ = 2 ** 23;
const REPORT_INTERVAL_MS = 50;

/** Lets llama.cpp read a model's files, and meanwhile reports how far it is and hashes what it has read. */
export class ModelReader {
  readonly #total: number;
  readonly #hasher: IHasher;
  readonly #onProgress: ReportProgress;
  #loaded = 0;
  #lastReport = 0;

  constructor(files: readonly Blob[], hasher: IHasher, onProgress: ReportProgress) {
    this.#total = bytesIn(files);
    this.#hasher = hasher.init();
    this.#onProgress = onProgress;
  }

  /** Stands for every byte that llama.cpp has read, whatever the files are called. Call it once, after the load. */
  fingerprint(): string {
    return this.#hasher.digest();
  }

  open(file: Blob): VirtualFile {
    let piece: Uint8Array = new Uint8Array();
    let pieceStart = 0;
    const read = (target: Uint8Array, position: number): void => {
      for (let done = 0; done < target.length; ) {
        const at = position + done;
        const wanted = target.length - done;
        if (at < pieceStart || at >= pieceStart + piece.length) {
          piece = this.#fetch(file.slice(at, at + Math.min(Math.max(wanted, SMALLEST_READ), LARGEST_READ)));
          pieceStart = at;
        }
        const bytes = piece.subarray(at - pieceStart, at - pieceStart + wanted);
        target.set(bytes, done);
        this.#note(bytes);
        done += bytes.length;
      }
    };
    return { size: file.size, read };
  }

  #fetch(slice: Blob): Uint8Array {
    try {
      const bytes = new Uint8Array(slice.size);
      if (platform.readerOf(slice)(bytes, 0) !== slice.size) throw new Error('It is shorter than it was.');
      return bytes;
    } catch (cause) {
      const advice = 'If the file was moved or changed, open it again.';
      throw new ToolmaskError('storage-failed', `The model's file cannot be read: ${messageOf(cause)} ${advice}`);
    }
  }

  /** The worker is busy throughout, so no timer can thin the reports out. */
  #note(bytes: Uint8Array): void {
    this.#hasher.update(bytes);
    this.#loaded = Math.min(this.#loaded + bytes.length, this.#total);
    if (performance.now() - this.#lastReport < REPORT_INTERVAL_MS) return;
    this.#lastReport = performance.now();
    this.#onProgress({ phase: 'load', loaded: this.#loaded, total: this.#total });
  }
}
