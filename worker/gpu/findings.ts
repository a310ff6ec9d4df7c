/**
 * What earlier loads have found out about a model on this machine. Each is a JSON file whose name is a hash of all that it
 * depends on. One that is missing, damaged or of another version only means that the trial is run again.
 */
import { xxhash128 } from 'hash-wasm';
import { listNames, openTopDirectory, removeIfPresent } from '../../src/store/opfs/file-system.js';
import { writeFile } from '../../src/store/opfs/sync-files.js';
import type { Trial } from './trial.js';

const FOLDER = 'toolmask-devices';
/** It must change with the trial's text and batches too. */
const FORMAT_VERSION = 1;
/** Past this many files, the oldest are deleted. Each takes about 100 kB. */
const MOST_FILES = 16;
/** A model is known by its sizes and by this many pieces of each file, since a source may come to hold other weights. */
const PIECES = { count: 32, bytes: 1024 };

export interface Findings {
  readonly cpu: Trial;
  /** Why `'auto'` passes the GPU over, if it does. */
  readonly slowness?: string;
}

/** `setting` is all else that results and timings depend on. */
export async function findingsName(files: readonly Blob[], setting: readonly unknown[]): Promise<string> {
  const pieces = files.flatMap((file) =>
    Array.from({ length: PIECES.count }, async (_, index) => {
      const start = Math.floor((index * file.size) / PIECES.count);
      return xxhash128(new Uint8Array(await file.slice(start, start + PIECES.bytes).arrayBuffer()));
    }),
  );
  return xxhash128(JSON.stringify([setting, files.map(({ size }) => size), await Promise.all(pieces)]));
}

export async function recall(name: string): Promise<Findings | undefined> {
  try {
    const folder = await openTopDirectory(FOLDER, { create: false });
    const file = await (await folder?.getFileHandle(name))?.getFile();
    const { version, hash, findings } = JSON.parse((await file?.text()) ?? '');
    return version === FORMAT_VERSION && hash === (await hashOf(findings)) ? findings : undefined;
  } catch {
    return undefined;
  }
}

export async function remember(name: string, findings: Findings): Promise<void> {
  const folder = await openTopDirectory(FOLDER, { create: true });
  if (!folder) return;
  try {
    const text = JSON.stringify({ version: FORMAT_VERSION, hash: await hashOf(findings), findings });
    await writeFile(folder, name, [new TextEncoder().encode(text)]);
    const dated = async (name: string) =>
      [name, (await (await folder.getFileHandle(name)).getFile()).lastModified] as const;
    const files = await Promise.all((await listNames(folder)).map(dated));
    for (const [old] of files.sort((a, b) => b[1] - a[1]).slice(MOST_FILES)) await removeIfPresent(folder, old);
  } catch {
    // Most likely the quota is full, or another tab is writing the same.
  }
}

const hashOf = (findings: Findings): Promise<string> => xxhash128(JSON.stringify(findings));
