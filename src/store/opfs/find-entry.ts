import { withoutSignature } from '../sources/signed-url.js';
import type { Source } from '../sources/source.js';
import { entryId, readEntry } from './entry.js';
import { listsHashes, type Manifest } from './manifest.js';

/**
 * The name of the entry that holds a source's model, or is to hold it. That is the source's key, unless the store has
 * the same file under another name: with a signature that release 1.0 kept, or with another query and these hashes.
 */
export async function findEntryName(
  store: FileSystemDirectoryHandle,
  source: Source,
  hashes?: readonly string[],
): Promise<string> {
  const manifestIn = async (id: string) => {
    const { model, download } = await readEntry(store, id);
    return (model ?? download)?.manifest;
  };
  const asWritten = source.kind === 'url' ? source.url : source.kind === 'repo' && source.asWritten;
  for (const name of new Set([asWritten || source.key, source.key])) {
    if (await manifestIn(await entryId(name))) return name;
  }
  if (source.kind !== 'url') return source.key;

  const atSamePath: Manifest[] = [];
  for await (const id of store.keys()) {
    const manifest = await manifestIn(id);
    if (manifest?.source.split('?')[0] === source.key.split('?')[0]) atSamePath.push(manifest);
  }
  const found =
    atSamePath.find((manifest) => hashes && listsHashes(manifest, hashes)) ??
    atSamePath.find((manifest) => withoutSignature(manifest.source) === source.key);
  return found?.source ?? source.key;
}
