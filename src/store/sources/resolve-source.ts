import { ToolmaskError } from '../../errors.js';
import { announcedLength, checkStatus, type Network, requestOnce } from '../http/request.js';
import { hubFileUrl, listRepo, type RemoteFile } from './list-repo.js';
import { openLocalFiles } from './local-files.js';
import { chooseFile } from './quantisation.js';
import { shardPaths } from './shards.js';
import type { Source } from './source.js';

/** The files that make up a model, in order. */
export async function resolveSource(source: Source, network: Network): Promise<RemoteFile[]> {
  switch (source.kind) {
    case 'repo': {
      const listed = await listRepo(source, network);
      const paths = [...listed.keys()].filter((path) => path.startsWith(source.folder));
      const place = source.folder ? `${source.repo}/${source.folder}` : source.repo;
      return shardPaths(chooseFile(place, paths, source.quant)).map((path) => {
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
      // A link needs the listing only for its hash and size. The hub limits listings more tightly than files, and some
      // mirrors have none. If the fault is the repository's, the file's own answer will say so.
      const listed = await listRepo(source, network, requestOnce).catch(() => undefined);
      network.signal.throwIfAborted();
      return shardPaths(source.path).map(
        (path) => listed?.get(path) ?? { url: hubFileUrl(network.hub, repo, revision, path) },
      );
    }
    case 'url':
      return shardPaths(new URL(source.url).pathname).map((pathname) => ({
        url: Object.assign(new URL(source.url), { pathname }).href,
      }));
    case 'local':
      return [{ url: source.key }];
    case 'file':
      return (await openLocalFiles(source.key)).map(({ size }) => ({ url: source.key, size }));
  }
}

/** A file's size, asked of the server if need be, without downloading it. */
export async function findSize(file: RemoteFile, network: Network): Promise<number | undefined> {
  if (file.size !== undefined) return file.size;
  const reply = await requestOnce(file.url, network, { method: 'HEAD' });
  // Some hosts serve a file, and yet do not know this method.
  if (reply.status !== 405 && reply.status !== 501) checkStatus(reply, file.url, network.hub);
  return reply.status === 200 ? announcedLength(reply) : undefined;
}
