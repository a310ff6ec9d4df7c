/** What the page can do with stored models without starting a worker: inspect, list and remove them. */

import { ToolmaskError } from '../errors.js';
import { ANYTHING, BOOLEAN, checkOptions } from '../options.js';
import { checkBrowser } from './browser-support.js';
import { canRevealChange } from './download/partial-file.js';
import { ignoresRanges } from './download/transfer.js';
import { type EntryContents, entryId, openStore, readEntry } from './opfs/entry.js';
import { removeIfPresent, storageError } from './opfs/file-system.js';
import { findEntryName } from './opfs/find-entry.js';
import { acquireForRemoval } from './opfs/locks.js';
import { platform } from './platform.js';
import { removePrompts } from './prompts/folder.js';
import { bytesIn, totalSize } from './sizes.js';
import { findSize, resolveSource } from './sources/resolve-source.js';
import { type Hub, type HubOptions, parseHub, parseSource, type Source } from './sources/source.js';

/** How long `inspectModel` waits for a server to tell a size. */
const INSPECT_TIMEOUT_MS = 5000;

/** `parseHub` checks both values, and never quotes a token. */
const HUB_RULES = { token: ANYTHING, hubUrl: ANYTHING };

/** How much of a model this device has. */
export interface ModelStatus {
  /** Whether the model is whole and checked, and so loads with no network. */
  readonly cached: boolean;
  /** The bytes on this device, those of an unfinished download too. */
  readonly cachedBytes: number;
  /** The whole model's bytes. Absent if the server cannot be reached, or does not say. */
  readonly size?: number;
  /** Set if an unfinished download must start over, because its server cannot show that the file is the same, or send a part of it. */
  readonly startsOver?: true;
}

export interface StoredModel extends ModelStatus {
  /** What to pass to `loadModel` or `removeModel`. */
  readonly source: string;
}

/**
 * Says whether a model is cached, and how large it is, without downloading it. A cached model costs no request.
 *
 * @example
 * const { cached, size } = await inspectModel('/models/granite.gguf');
 * if (!cached) askBeforeDownloading(size);
 */
export async function inspectModel(
  source: string | URL | Blob,
  options: HubOptions & { readonly mustReach?: boolean } = {},
): Promise<ModelStatus> {
  const { mustReach, ...access } = checkOptions(options, { ...HUB_RULES, mustReach: BOOLEAN });
  if (source instanceof Blob) return { cached: false, cachedBytes: 0, size: source.size };
  const [parsed, hub] = parse(source, access);
  const contents = await withStore(async (store) =>
    readEntry(store, await entryId(await findEntryName(store, parsed))),
  );
  const status = statusOf(contents ?? {});
  if (status.cached) return status;
  // By default a failure only leaves the size unknown, because a model picker must work offline.
  const told = await askServer(parsed, hub, status).catch((error) => (mustReach ? Promise.reject(error) : {}));
  return { ...status, ...told };
}

/**
 * The cached models, by source. With `partial`, unfinished downloads too. With `source`, only the one that it names,
 * however it is spelt. It makes no request.
 *
 * @example
 * const [stored] = await listModels({ source: 'https://huggingface.co/owner/repo/blob/main/small.gguf' });
 */
export async function listModels(
  options: { readonly partial?: boolean; readonly source?: string | URL; readonly hubUrl?: string } = {},
): Promise<StoredModel[]> {
  const { partial, source, hubUrl } = checkOptions(options, { partial: BOOLEAN, source: ANYTHING, hubUrl: ANYTHING });
  const [parsed] = source === undefined ? [] : parse(source, { hubUrl });
  const models: StoredModel[] = [];
  await withStore(async (store) => {
    for await (const id of parsed ? [await entryId(await findEntryName(store, parsed))] : store.keys()) {
      const contents = await readEntry(store, id);
      const listed = contents.model ?? (partial ? contents.download : undefined);
      if (listed) models.push({ source: listed.manifest.source, ...statusOf(contents) });
    }
  });
  return models.sort((a, b) => (a.source < b.source ? -1 : 1));
}

/**
 * Deletes a model and its stored prompts, and stops its download in any tab. A model that is loaded already keeps
 * working.
 *
 * @example
 * for (const { source } of await listModels({ partial: true })) await removeModel(source);
 */
export async function removeModel(source: string | URL, options: HubOptions = {}): Promise<void> {
  const [parsed] = parse(source, checkOptions(options, HUB_RULES));
  await withStore(async (store) => {
    const id = await entryId(await findEntryName(store, parsed));
    const release = await acquireForRemoval(id);
    try {
      if ((await readEntry(store, id)).newer) {
        const message = `${parsed.key} was stored by a later release of toolmask. Update the page to remove it.`;
        throw new ToolmaskError('storage-failed', message);
      }
      await removeIfPresent(store, id);
      await removePrompts(id);
    } finally {
      release();
    }
  });
}

function parse(source: string | URL, options: HubOptions): [Source, Hub] {
  checkBrowser();
  const baseUrl = platform.baseUrl();
  const hub = parseHub(options, baseUrl);
  return [parseSource(source instanceof URL ? source.href : source, hub, baseUrl), hub];
}

async function withStore<T>(action: (store: FileSystemDirectoryHandle) => Promise<T>): Promise<T | undefined> {
  try {
    const store = await openStore();
    return store && (await action(store));
  } catch (error) {
    throw storageError(error);
  }
}

function statusOf({ model, download }: EntryContents): ModelStatus {
  if (model) return { cached: true, cachedBytes: bytesIn(model.files), size: bytesIn(model.files) };
  const size = download && totalSize(download.manifest.files.map((file) => file.size));
  const startsOver = download?.bytes && !download.manifest.files.some((file) => file.sha256 || canRevealChange(file));
  return {
    cached: false,
    cachedBytes: download?.bytes ?? 0,
    ...(size === undefined ? {} : { size }),
    ...(startsOver ? { startsOver } : {}),
  };
}

/** What only the server knows: the model's size, and whether it would send the rest of an unfinished download. */
async function askServer(source: Source, hub: Hub, known: ModelStatus): Promise<Partial<ModelStatus>> {
  const network = { hub, signal: AbortSignal.timeout(INSPECT_TIMEOUT_MS) };
  try {
    const files = await resolveSource(source, network);
    const size = totalSize(await Promise.all(files.map((file) => findSize(file, network))));
    const startsOver = known.cachedBytes > 0 && !known.startsOver && (await ignoresRanges(files[0].url, network));
    return { ...(size !== undefined && { size }), ...(startsOver && { startsOver }) };
  } catch (error) {
    if (!network.signal.aborted) throw error;
    throw new ToolmaskError('network-unavailable', `${source.key} did not answer in time. Try again.`);
  }
}
