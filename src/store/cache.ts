import { type ErrorCode, ToolmaskError } from '../errors.js';
import { download, findFiles, type Job } from './download.js';
import { bytesIn, type Contents, isNamed, MODEL_MANIFEST, readEntry } from './entry.js';
import { readGguf } from './gguf.js';
import type { RemoteFile } from './hub.js';
import { acquire } from './locks.js';
import { totalSize } from './resolve.js';
import { checkSizes } from './size-limit.js';
import { Staging, writeManifest } from './staging.js';
import { checkHashCount, verify } from './verify.js';

/** The bytes are not the model. */
const BAD_BYTES: readonly ErrorCode[] = ['not-gguf', 'hash-mismatch'];
/** After these, the bytes so far are of no use to a later load. */
const DEAD_ENDS: readonly ErrorCode[] = [...BAD_BYTES, 'model-not-found', 'model-too-large', 'quota-exceeded'];

export interface HeldFiles {
  readonly files: Blob[];
  /** Until this is called, the files stay even if another tab replaces the model. */
  release(): void;
}

/**
 * A model's files from its entry, downloaded first if need be. The caller holds the entry's `use` lock.
 * Returns undefined if the entry belongs to a later release.
 */
export async function openCached(
  store: FileSystemDirectoryHandle,
  id: string,
  job: Job,
): Promise<HeldFiles | undefined> {
  const ready = await hold(id, job, async () => {
    const { model } = await readEntry(store, id);
    return model && hasHashes(model, job) && (await isIntact(model)) ? model.files : undefined;
  });
  if (ready) return ready;

  const release = await acquire(id, 'write', { signal: job.signal });
  try {
    // Another tab may have done the work while this one waited.
    const { model, newer } = await readEntry(store, id);
    if (newer) return undefined;
    const isGood = model && (await isIntact(model)) && (await proveHashes(store, id, model, job));
    const files = isGood ? model.files : await downloadInto(store, id, await findFiles(job), job);
    return await hold(id, job, async () => files);
  } finally {
    release();
  }
}

/** Takes the `read` lock, and keeps it if `find` gives files. */
async function hold(
  id: string,
  { signal, maxSize }: Job,
  find: () => Promise<Blob[] | undefined>,
): Promise<HeldFiles | undefined> {
  const release = await acquire(id, 'read', { mode: 'shared', signal });
  let files: Blob[] | undefined;
  try {
    const found = await find();
    if (found)
      checkSizes(
        found.map(({ size }) => size),
        maxSize,
      );
    files = found;
    return files && { files, release };
  } finally {
    if (!files) release();
  }
}

type CachedModel = NonNullable<Contents['model']>;

function hasHashes({ manifest: { files } }: CachedModel, { hashes }: Job): boolean {
  return !hashes || hashes.join() === files.map(({ sha256 }) => sha256).join();
}

function isIntact({ files }: CachedModel): Promise<boolean> {
  return passes(Promise.all(files.map((file) => readGguf(file))));
}

/** Whether the model has the caller's hashes. One that was stored without any is hashed now, once. */
async function proveHashes(
  store: FileSystemDirectoryHandle,
  id: string,
  model: CachedModel,
  job: Job,
): Promise<boolean> {
  if (hasHashes(model, job)) return true;
  const { manifest, files } = model;
  checkHashCount(job.hashes, files.length);
  const candidates = manifest.files.map(({ url, sha256 }, index) => ({
    file: files[index],
    name: url,
    expected: job.hashes?.[index],
    actual: sha256,
  }));
  if (!(await passes(verify(candidates, job.signal, job.report)))) return false;
  const proven = manifest.files.map((record, index) => ({ ...record, sha256: job.hashes?.[index] }));
  await writeManifest(await store.getDirectoryHandle(id), MODEL_MANIFEST, manifest.source, proven);
  return true;
}

async function downloadInto(
  store: FileSystemDirectoryHandle,
  id: string,
  remotes: RemoteFile[],
  job: Job,
): Promise<Blob[]> {
  const staging = new Staging(store, id, job.source.key);
  let resumed = false;
  try {
    await staging.open(remotes);
    resumed = bytesIn(staging.parts) > 0;
    const files = await download(staging.parts, job);
    await staging.commit(job.signal);
    return files;
  } catch (thrown) {
    const written = bytesIn(staging.parts);
    const sizes = remotes.map(({ size }, index) => size ?? staging.parts[index]?.validators.size);
    const error = isNamed(thrown, 'QuotaExceededError')
      ? quotaError(job.source.key, totalSize(sizes), written)
      : thrown;
    const empty = written === 0 && staging.parts.length === remotes.length;
    await staging.close({ keep: !empty && !hasCode(error, DEAD_ENDS) });
    // The fault may lie in an earlier load's bytes, as after a power cut. They are gone now, so this happens once.
    if (resumed && hasCode(error, BAD_BYTES)) return downloadInto(store, id, remotes, job);
    throw error;
  }
}

function quotaError(source: string, size: number | undefined, written: number): ToolmaskError {
  const needed = size === undefined || size < written ? `more than ${written}` : size;
  const advice = 'Remove other models with removeModel(), free some disk space, or choose a smaller model.';
  const message = `The browser's storage quota is full, and ${source} needs ${needed} bytes. ${advice}`;
  return new ToolmaskError('quota-exceeded', message);
}

async function passes(check: Promise<unknown>): Promise<boolean> {
  try {
    await check;
    return true;
  } catch (error) {
    if (hasCode(error, BAD_BYTES)) return false;
    throw error;
  }
}

function hasCode(error: unknown, codes: readonly ErrorCode[]): boolean {
  return error instanceof ToolmaskError && codes.includes(error.code);
}
