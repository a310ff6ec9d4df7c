import type { Validators } from '../opfs/manifest.js';
import type { RemoteFile } from '../sources/list-repo.js';

/** One file of a download, as far as it has come. */
export interface Part {
  readonly remote: RemoteFile;
  readonly size: number;
  /** Of the answer that the bytes so far came from. */
  readonly validators: Validators;
  /** Drops the bytes so far, for those of a new answer. */
  restart(validators: Validators): Promise<void>;
  append(chunk: Uint8Array<ArrayBuffer>): void;
  /** Ends the writing and returns the bytes. */
  finish(): Promise<Blob>;
}

/** A part for a model that cannot be stored. Browsers keep Blobs outside the JavaScript heap. */
export function memoryPart(remote: RemoteFile): Part {
  let chunks: Blob[] = [];
  const part = {
    remote,
    size: 0,
    validators: {},
    async restart(validators: Validators) {
      chunks = [];
      part.size = 0;
      part.validators = validators;
    },
    append(chunk: Uint8Array<ArrayBuffer>) {
      chunks.push(new Blob([chunk]));
      part.size += chunk.length;
    },
    finish: async () => new Blob(chunks),
  };
  return part;
}
