import type { FileVersion } from '../opfs/manifest.js';
import type { RemoteFile } from '../sources/list-repo.js';

/** One file of a download, as far as it has come. */
export interface PartialFile {
  readonly remote: RemoteFile;
  readonly size: number;
  /** Of the answer that the bytes so far came from. */
  readonly version: FileVersion;
  /** Drops the bytes so far, for those of a new answer. */
  restart(version: FileVersion): Promise<void>;
  append(chunk: Uint8Array<ArrayBuffer>): void;
  /** Ends the writing and returns the bytes. */
  finish(): Promise<Blob>;
}

/** A part for a model that cannot be stored. Browsers keep Blobs outside the JavaScript heap. */
export function partialFileInMemory(remote: RemoteFile): PartialFile {
  let chunks: Blob[] = [];
  const part = {
    remote,
    size: 0,
    version: {},
    async restart(version: FileVersion) {
      chunks = [];
      part.size = 0;
      part.version = version;
    },
    append(chunk: Uint8Array<ArrayBuffer>) {
      chunks.push(new Blob([chunk]));
      part.size += chunk.length;
    },
    finish: async () => new Blob(chunks),
  };
  return part;
}
