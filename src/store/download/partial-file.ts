import type { RemoteFile } from '../sources/list-repo.js';

/** What a server said of a file, by which a later answer shows whether the file is still the same. */
export interface FileVersion {
  readonly size?: number;
  readonly etag?: string;
  readonly lastModified?: string;
}

/** Whether a change of the file would show in its version. A weak ETag does not promise the same bytes. */
export function canRevealChange({ etag, lastModified }: FileVersion): boolean {
  return Boolean(etag ? !etag.startsWith('W/') : lastModified);
}

/** One file of a download, as far as it has come. */
export interface PartialFile {
  readonly remote: RemoteFile;
  readonly size: number;
  /** The version of the file that the bytes so far came from. */
  readonly version: FileVersion;
  /** Drops the bytes so far, because those of this version follow from its start. */
  restart(version: FileVersion): Promise<void>;
  append(chunk: Uint8Array<ArrayBuffer>): void;
  /** Ends the writing and returns the bytes. */
  finish(): Promise<Blob>;
}

/** A file for a model that cannot be stored. Its chunks are Blobs, which browsers keep outside the JavaScript heap. */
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
