/** The stored format, which docs/reference/storage.md describes. Later releases must go on reading every version. */

import type { FileVersion } from '../download/partial-file.js';

export const FORMAT_VERSION = 1;

export interface FileRecord extends FileVersion {
  /** The file's name in the entry's directory. */
  readonly name: string;
  readonly url: string;
  readonly sha256?: string;
  /** Of a whole file that came from a signed URL: the SHA-256 of that URL, which `url` gives without the signature. */
  readonly signedUrlHash?: string;
}

export interface Manifest {
  readonly version: typeof FORMAT_VERSION;
  readonly source: string;
  readonly files: readonly FileRecord[];
}

/** Returns undefined for a manifest that is damaged, as by a crash in the middle of writing it. */
export function parseManifest(text: string): Manifest | 'newer' | undefined {
  try {
    const { version, source, files } = JSON.parse(text);
    if (version > FORMAT_VERSION) return 'newer';
    const whole = version === FORMAT_VERSION && typeof source === 'string' && files.length > 0 && files.every(isRecord);
    return whole ? { version, source, files } : undefined;
  } catch {
    return undefined;
  }
}

function isRecord({ name, url }: Partial<FileRecord>): boolean {
  return typeof name === 'string' && /^[\w-]+\.gguf$/.test(name) && typeof url === 'string';
}

/** Whether a manifest's files have exactly these hashes, in this order. */
export function listsHashes({ files }: Manifest, hashes: readonly string[]): boolean {
  return hashes.join() === files.map(({ sha256 }) => sha256).join();
}
