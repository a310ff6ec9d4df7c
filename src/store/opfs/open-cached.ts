/**
 * Opens a model from its entry, and downloads it there first if need be. The usual case is quick and shares the entry
 * with other tabs: the model is whole, and nothing casts doubt on it. Otherwise this tab takes the `write` lock and
 * looks again, since another tab may have done the work meanwhile. It then proves the stored model against the app's
 * hashes or the server, and only if that fails does it download. locks.ts describes the three locks.
 */

import { type ErrorCode, ToolmaskError } from '../../errors.js';
import { download, findFiles, type LoadJob } from '../download/download.js';
import { type PartialFile, partialFileInMemory } from '../download/partial-file.js';
import { servesSameFile } from '../download/transfer.js';
import { checkHashCount, verify } from '../download/verify.js';
import { readGguf } from '../gguf/read-gguf.js';
import { bytesIn, checkSizes } from '../sizes.js';
import type { RemoteFile } from '../sources/list-repo.js';
import { type EntryContents, entryId, MODEL_MANIFEST, readEntry } from './entry.js';
import { isNamed } from './file-system.js';
import { acquire } from './locks.js';
import { listsHashes } from './manifest.js';
import { StagedDownload, writeManifest } from './staged-download.js';

/** These faults mean that the bytes are not the model. */
const BAD_BYTES: readonly ErrorCode[] = ['not-gguf', 'hash-mismatch'];
/** After these, the bytes so far are of no use to a later load. */
const NOT_WORTH_RESUMING: readonly ErrorCode[] = [...BAD_BYTES, 'model-not-found', 'model-too-large', 'quota-exceeded'];

/** One model's place in the store. `id` is the hash of `name`. */
export interface StoreEntry {
  readonly store: FileSystemDirectoryHandle;
  readonly id: string;
  readonly name: string;
}

export interface HeldFiles {
  readonly files: Blob[];
  readonly stored: boolean;
  /** Until this is called, the files stay even if another tab replaces the model. */
  release(): void;
}

/**
 * A model's files from its entry, downloaded first if need be. The caller holds the entry's `use` lock.
 * Returns undefined if the entry belongs to a later release.
 */
export async function openCached(entry: StoreEntry, job: LoadJob): Promise<HeldFiles | undefined> {
  const { store, id } = entry;
  const ready = await holdFiles(id, job, async () => {
    const { model } = await readEntry(store, id);
    const isKnown = model && hasHashes(model, job) && !(await hasNewSignature(model, job));
    return isKnown && (await isIntact(model)) ? model.files : undefined;
  });
  if (ready) return ready;

  const release = await acquire(id, 'write', { signal: job.signal });
  try {
    // Another tab may have done the work while this one waited.
    const { model, newer } = await readEntry(store, id);
    if (newer) return undefined;
    const isGood =
      model && (await isIntact(model)) && (await proveHashes(store, id, model, job)) && (await isCurrent(model, job));
    if (isGood) return await holdFiles(id, job, async () => model.files);
    const { files, stored } = await downloadInto(entry, await findFiles(job), job);
    return stored ? await holdFiles(id, job, async () => files) : { files, stored, release() {} };
  } finally {
    release();
  }
}

/** Takes the `read` lock, and keeps it if `find` gives files. */
async function holdFiles(
  id: string,
  { signal, maxSize }: LoadJob,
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
    return files && { files, stored: true, release };
  } finally {
    if (!files) release();
  }
}

type CachedModel = NonNullable<EntryContents['model']>;

function hasHashes({ manifest }: CachedModel, { hashes }: LoadJob): boolean {
  return !hashes || listsHashes(manifest, hashes);
}

/** Whether the model is asked for under a signature other than the one it came by, with no hash to vouch for it. */
async function hasNewSignature({ manifest }: CachedModel, { source, hashes }: LoadJob): Promise<boolean> {
  if (hashes || source.kind !== 'url' || source.url === source.key) return false;
  const [{ url, signedUrlHash }] = manifest.files;
  return url !== source.url && signedUrlHash !== (await entryId(source.url));
}

/** A new signature is a new URL, which may stand for a new file. The server is asked whether it does. */
async function isCurrent(model: CachedModel, job: LoadJob): Promise<boolean> {
  if (!(await hasNewSignature(model, job))) return true;
  const remotes = await findFiles(job);
  const answers = model.manifest.files.map((record, index) => servesSameFile(remotes[index].url, record, job));
  return (await Promise.all(answers)).every(Boolean);
}

function isIntact({ files }: CachedModel): Promise<boolean> {
  return passes(Promise.all(files.map((file) => readGguf(file))));
}

/** Whether the model has the caller's hashes. One that was stored without any is hashed now, once. */
async function proveHashes(
  store: FileSystemDirectoryHandle,
  id: string,
  model: CachedModel,
  job: LoadJob,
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

/** Downloads a model into its entry or, if the browser's quota has no room for it, into memory. */
async function downloadInto(
  entry: StoreEntry,
  remotes: RemoteFile[],
  job: LoadJob,
): Promise<{ files: Blob[]; stored: boolean }> {
  const staged = new StagedDownload(entry.store, entry.id, entry.name);
  let resumed = false;
  try {
    let inMemory: PartialFile[];
    try {
      await staged.open(remotes);
      resumed = bytesIn(staged.parts) > 0;
      const files = await download(staged.parts, job);
      await staged.commit(job.signal);
      return { files, stored: true };
    } catch (error) {
      if (!isNamed(error, 'QuotaExceededError')) throw error;
      // Only a failed write shows that the quota is full, because a private window estimates room that it does not
      // have.
      inMemory = await staged.copyToMemory(remotes).catch(() => remotes.map(partialFileInMemory));
    }
    await staged.close({ keep: false });
    return { files: await finishInMemory(inMemory, job), stored: false };
  } catch (error) {
    const empty = bytesIn(staged.parts) === 0 && staged.parts.length === remotes.length;
    await staged.close({ keep: !empty && !hasCode(error, NOT_WORTH_RESUMING) });
    // The fault may lie in an earlier load's bytes, as after a power cut. They are gone now, so this happens once.
    if (resumed && hasCode(error, BAD_BYTES)) return downloadInto(entry, remotes, job);
    throw error;
  }
}

/** A browser that has no room for a Blob says so only when it is read, which `download` does to check it. */
async function finishInMemory(parts: PartialFile[], job: LoadJob): Promise<Blob[]> {
  try {
    return await download(parts, job);
  } catch (cause) {
    if (!hasCode(cause, ['storage-failed'])) throw cause;
    const problem = `${job.source.key} needs ${bytesIn(parts)} bytes, which fit neither the browser's quota nor its memory.`;
    const advice = 'Remove other models with removeModel(), free some disk space, or choose a smaller model.';
    throw new ToolmaskError('quota-exceeded', `${problem} ${advice}`, { cause });
  }
}

/** Whether a check of the bytes passes. A fault that says nothing about the bytes is thrown. */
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
