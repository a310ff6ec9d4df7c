import { ToolmaskError } from '../../errors.js';
import { checkStatus, type HttpReply, type Network, request } from '../http/request.js';
import type { HubSource } from './hub-source.js';
import type { Hub } from './source.js';

/** A file to download, with what the hub or the caller vouches for. */
export interface RemoteFile {
  readonly url: string;
  readonly size?: number;
  readonly sha256?: string;
}

interface TreeEntry {
  readonly type?: string;
  readonly path: string;
  readonly size?: number;
  /** The entry's own `oid` is a Git hash. This one is the content's SHA-256, masked while a gated repository is shut. */
  readonly lfs?: { readonly oid?: string };
}

export const SHA256_HEX = /^[0-9a-f]{64}$/;

/** Every file of a repository, by its path. */
export async function listRepo(
  { repo, revision }: HubSource,
  network: Network,
  send = request,
): Promise<Map<string, RemoteFile>> {
  const { hub } = network;
  const files = new Map<string, RemoteFile>();
  // The loop also visits pages that are added while it runs, and none twice.
  const pages = new Set([`${hub.url}api/models/${repo}/tree/${encodeURIComponent(revision)}?recursive=true`]);
  for (const page of pages) {
    const reply = await send(page, network);
    checkStatus(reply, page, hub);
    for (const { type, path, size, lfs } of await readEntries(reply, page)) {
      const sha256 = SHA256_HEX.exec(lfs?.oid ?? '')?.[0];
      if (type === 'file') files.set(path, { url: hubFileUrl(hub, repo, revision, path), size, sha256 });
    }
    const next = /<([^>]+)>\s*;\s*rel="?next\b/.exec(reply.headers.get('Link') ?? '');
    if (next) pages.add(new URL(next[1], page).href);
  }
  return files;
}

export function hubFileUrl(hub: Hub, repo: string, revision: string, path: string): string {
  return `${hub.url}${repo}/resolve/${encodeURIComponent(revision)}/${path.split('/').map(encodeURIComponent).join('/')}`;
}

async function readEntries(reply: HttpReply, page: string): Promise<TreeEntry[]> {
  const chunks: BlobPart[] = [];
  for (let chunk = await reply.read(); chunk; chunk = await reply.read()) chunks.push(chunk.slice());
  const entries: unknown = await new Response(new Blob(chunks)).json().catch(() => undefined);
  if (Array.isArray(entries) && entries.every((entry) => typeof entry?.path === 'string')) return entries;
  const advice = 'Check `hubUrl`, and that no proxy or login page stands in the way.';
  throw new ToolmaskError('http-error', `${page} did not answer with a list of files. ${advice}`);
}
