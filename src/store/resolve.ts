import { ToolmaskError } from '../errors.js';
import { announcedLength, type Network, request } from './http.js';
import { hubFileUrl, listRepo, type RemoteFile } from './hub.js';
import { chooseFile } from './quantisation.js';
import { shardPaths } from './shards.js';
import type { Source } from './source.js';

/** The files that make up a model, in order. */
export async function resolveSource(source: Source, network: Network): Promise<RemoteFile[]> {
  switch (source.kind) {
    case 'repo': {
      const listed = await listRepo(source.repo, 'main', network);
      return shardPaths(chooseFile(source.repo, listed.keys(), source.quant)).map((path) => {
        const file = listed.get(path);
        if (file) return file;
        throw new ToolmaskError(
          'model-not-found',
          `The repository ${source.repo} lacks ${path}. Choose another model.`,
        );
      });
    }
    case 'hub-file': {
      const { repo, revision } = source;
      const listed = await listRepo(repo, revision, network).catch(unlessMissing);
      return shardPaths(source.path).map(
        (path) => listed?.get(path) ?? { url: hubFileUrl(network.hub, repo, revision, path) },
      );
    }
    case 'url':
      return shardPaths(new URL(source.key).pathname).map((pathname) => ({
        url: Object.assign(new URL(source.key), { pathname }).href,
      }));
    case 'local':
      return [{ url: source.key }];
  }
}

/** A file's size, asked of the server if need be, without downloading it. */
export async function findSize(file: RemoteFile, network: Network): Promise<number | undefined> {
  if (file.size !== undefined) return file.size;
  const reply = await request(file.url, network, { method: 'HEAD' }).catch(() => undefined);
  return reply?.status === 200 ? announcedLength(reply) : undefined;
}

/** The sum of sizes, if all are known. */
export function totalSize(sizes: readonly (number | undefined)[]): number | undefined {
  return sizes.every((size) => size !== undefined) ? sizes.reduce((sum, size) => sum + size, 0) : undefined;
}

/** A link needs the listing only for its hash, and some mirrors serve files but no listings. */
function unlessMissing(error: unknown): undefined {
  if (error instanceof ToolmaskError && error.code === 'model-not-found') return undefined;
  throw error;
}
