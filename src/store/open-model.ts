/**
 * The way into the model store, which turns a source into checked files:
 *
 *   sources/   works out which files a hub id or a URL means
 *   download/  fetches them, resumes after a cut, and checks their hashes
 *   gguf/      reads a file's header, which shows whether it is a whole model
 *   opfs/      keeps them in the browser's origin private file system, and shares them between tabs
 *
 * A model that is stored opens with no request. Where the browser cannot store one, it is downloaded into memory.
 */

import { ToolmaskError } from '../errors.js';
import { download, findFiles, type LoadJob } from './download/download.js';
import { partialFileInMemory } from './download/partial-file.js';
import { checkHashCount, parseHashes, verify } from './download/verify.js';
import { nameOf } from './gguf/read-gguf.js';
import { entryId, openStore } from './opfs/entry.js';
import { storageError } from './opfs/file-system.js';
import { findEntryName } from './opfs/find-entry.js';
import { acquire, joinPeers } from './opfs/locks.js';
import { type HeldFiles, openCached, type StoreEntry } from './opfs/open-cached.js';
import { platform } from './platform.js';
import { type Progress, type ReportProgress, throttleProgress } from './progress.js';
import { checkSizes, NO_SIZE_LIMIT, type SizeLimit } from './sizes.js';
import { openLocalFiles } from './sources/local-files.js';
import { type HubOptions, parseHub, parseSource, type Source } from './sources/source.js';

interface OpenOptions extends HubOptions {
  /** The page's URL, against which paths resolve. */
  readonly baseUrl: string;
  readonly onProgress?: (progress: Progress) => void;
  readonly signal?: AbortSignal;
  /** The SHA-256 that the file must have, in hexadecimal. A split model takes one for each part. */
  readonly sha256?: string | readonly string[];
  /** A larger model is `model-too-large` as soon as its size is known, and none of it is kept. */
  readonly maxSize?: SizeLimit;
}

interface OpenedModel {
  /** The model's parts, in order and checked. */
  readonly files: Blob[];
  /** False if the files are the caller's own, or are in memory because the browser cannot store them. */
  readonly stored: boolean;
  /** The id by which `removeModel` knows its source, whether or not it is stored. A Blob has none. */
  readonly id?: string;
  /** Call this once the engine has read the files. Until then, or until the worker ends, `removeModel` waits. */
  release(): void;
}

/** Finds, downloads, checks and stores a model, or opens the stored copy without a request. Runs in a worker. */
export async function openModel(source: string | Blob, options: OpenOptions): Promise<OpenedModel> {
  const { baseUrl, maxSize = NO_SIZE_LIMIT, onProgress = () => {}, signal = new AbortController().signal } = options;
  const { report, flush } = throttleProgress(onProgress);
  let parsed: Source | undefined;
  try {
    signal.throwIfAborted();
    const hashes = parseHashes(options.sha256);
    const checks = { hashes, maxSize, signal, report };
    if (source instanceof Blob) return await openOwn([source], checks);
    const hub = parseHub(options, baseUrl);
    parsed = parseSource(source, hub, baseUrl);
    const store = await openStore();
    const name = store && (await findEntryName(store, parsed, hashes));
    const entry = store && name ? { store, name, id: await entryId(name) } : undefined;
    report({ phase: 'resolve', loaded: 0, total: 0 });
    return { ...(await openSource({ source: parsed, hub, ...checks }, entry)), id: entry?.id };
  } catch (error) {
    if (signal.aborted) throw new ToolmaskError('aborted', 'Loading the model was aborted.', { cause: signal.reason });
    throw withSourceAdvice(storageError(error), parsed);
  } finally {
    flush();
  }
}

/** Keeps a URL's signature out of a message, which apps log, and adds what else the source may have meant. */
function withSourceAdvice(error: ToolmaskError, source: Source | undefined): ToolmaskError {
  if (source?.kind !== 'url') return error;
  const advice =
    source.advice && (error.code === 'model-not-found' || error.code === 'not-gguf') ? ` ${source.advice}` : '';
  const message = error.message.replaceAll(new URL(source.url).search, () => new URL(source.key).search) + advice;
  return message === error.message ? error : new ToolmaskError(error.code, message, { cause: error.cause });
}

async function openSource(job: LoadJob, entry: StoreEntry | undefined): Promise<OpenedModel> {
  const { kind, key } = job.source;
  if (kind === 'file') return openOwn(await openLocalFiles(key), job);
  const stored = entry && kind !== 'local' && platform.canWrite() && (await openStored(entry, job));
  return stored || unstored(await download((await findFiles(job)).map(partialFileInMemory), job));
}

/** Checks files that the app has already. */
async function openOwn(
  files: Blob[],
  { hashes, maxSize, signal, report }: Omit<LoadJob, 'source' | 'hub'>,
): Promise<OpenedModel> {
  const sizes = files.map(({ size }) => size);
  const candidates = files.map((file, index) => ({ file, name: nameOf(file), expected: hashes?.[index] }));
  checkHashCount(hashes, files.length);
  checkSizes(sizes, maxSize);
  await verify(candidates, signal, report);
  return unstored(files);
}

function unstored(files: Blob[]): OpenedModel {
  return { files, stored: false, release() {} };
}

/** Returns undefined if the model cannot be stored. */
async function openStored(entry: StoreEntry, job: LoadJob): Promise<OpenedModel | undefined> {
  const { id } = entry;
  const removal = new AbortController();
  const peers = joinPeers(id, {
    progress: job.report,
    remove: () => removal.abort(new ToolmaskError('aborted', `${job.source.key} was removed while it was loading.`)),
  });
  const shared = throttleProgress(peers.share);
  const report: ReportProgress = (progress) => {
    job.report(progress);
    shared.report(progress);
  };
  const signal = AbortSignal.any([job.signal, removal.signal]);

  let endUse = (): void => {};
  let held: HeldFiles | undefined;
  const release = (): void => {
    held?.release();
    endUse();
  };
  try {
    endUse = await acquire(id, 'use', { mode: 'shared', signal });
    held = await openCached(entry, { ...job, signal, report });
    return held && { ...held, release };
  } finally {
    shared.flush();
    peers.close();
    if (!held?.stored) release();
  }
}
