// The paths, paging, hashes and error headers are those that the hub's own clients read:
// `listFiles` in @huggingface/hub and `hf_raise_for_status` in huggingface_hub.
import type { ServerResponse } from 'node:http';
import { type Behaviour, type Logged, ModelServer, sha256Of } from './model-server.js';

export const HUB_TOKEN = 'hf_onlyTheMockAcceptsThis';
const PAGE_SIZE = 2;

interface Repo {
  readonly files: Record<string, Uint8Array>;
  /** Anyone can list a gated repository, but not a private one. Both need the token for their files. */
  readonly access?: 'gated' | 'private';
}

/** The answer that the next few requests get in place of their own. */
interface Busy {
  times: number;
  readonly status: number;
  readonly headers: Record<string, string>;
}

/** The Hugging Face Hub on one origin, and the CDN that it redirects downloads to on another. */
export class MockHub {
  readonly api: ModelServer;
  readonly cdn: ModelServer;
  /** The hub limits listings (`tree`) and downloads (`resolve`) apart. */
  busy: Record<string, Busy> = {};
  /** By `name@revision`. */
  readonly #repos = new Map<string, Repo>();

  static async start(): Promise<MockHub> {
    return new MockHub(await ModelServer.start(), await ModelServer.start());
  }

  private constructor(api: ModelServer, cdn: ModelServer) {
    this.api = api;
    this.cdn = cdn;
    api.route('/', (_, response, logged) => this.#answer(response, logged));
  }

  get url(): string {
    return this.api.origin;
  }

  /** Adds or replaces a revision of a repository. Each repository needs a `main`. */
  publish(
    name: string,
    files: Repo['files'],
    { access, revision = 'main', ...behaviour }: Pick<Repo, 'access'> & Behaviour & { revision?: string } = {},
  ): void {
    this.#repos.set(`${name}@${revision}`, { files, access });
    for (const [path, bytes] of Object.entries(files)) this.cdn.serve(`/${name}/${path}`, bytes, behaviour);
  }

  async close(): Promise<void> {
    await Promise.all([this.api.close(), this.cdn.close()]);
  }

  #answer(response: ServerResponse, { path, authorization }: Logged): void {
    const url = new URL(path, this.url);
    const route = /^\/(?:api\/models\/)?([^/]+\/[^/]+)\/(tree|resolve)\/([^/]+)\/?(.*)$/.exec(url.pathname);
    const [, name = '', action, revision, file] = route ?? [];
    const busy = this.busy[action];
    if (busy && busy.times-- > 0) return void response.writeHead(busy.status, busy.headers).end();
    const atRevision = this.#repos.get(`${name}@${decodeURIComponent(revision)}`);
    const repo = atRevision ?? this.#repos.get(`${name}@main`);
    const allowed = !repo?.access || authorization === `Bearer ${HUB_TOKEN}`;

    if (authorization && authorization !== `Bearer ${HUB_TOKEN}`) {
      refuse(response, 401, 'Invalid credentials in Authorization header');
    } else if (!repo && authorization) refuse(response, 404, 'Repository not found', 'RepoNotFound');
    else if (!repo || (repo.access === 'private' && !allowed)) refuse(response, 401, 'Invalid username or password.');
    else if (!atRevision) refuse(response, 404, 'Invalid rev id', 'RevisionNotFound');
    else if (action === 'tree') sendPage(response, url, repo, allowed);
    else if (!allowed) refuse(response, 401, `Access to model ${name} is restricted.`, 'GatedRepo');
    else if (!(decodeURIComponent(file) in repo.files)) refuse(response, 404, 'Entry not found', 'EntryNotFound');
    else response.writeHead(302, { Location: `${this.cdn.origin}/${name}/${file}?Expires=${Date.now()}` }).end();
  }
}

function sendPage(response: ServerResponse, url: URL, { files }: Repo, allowed: boolean): void {
  const entries = Object.entries(files)
    .filter(([path]) => url.searchParams.get('recursive') === 'true' || !path.includes('/'))
    .map(([path, bytes]) => {
      const lfs = { oid: allowed ? sha256Of(bytes) : '*'.repeat(64), size: bytes.length, pointerSize: 134 };
      return { type: 'file', oid: '0'.repeat(40), size: bytes.length, lfs, path };
    });
  const start = Number(url.searchParams.get('cursor'));
  url.searchParams.set('cursor', String(start + PAGE_SIZE));
  if (start + PAGE_SIZE < entries.length) response.setHeader('Link', `<${url}>; rel="next"`);
  response.setHeader('Content-Type', 'application/json');
  response.end(JSON.stringify(entries.slice(start, start + PAGE_SIZE)));
}

function refuse(response: ServerResponse, status: number, error: string, code?: string): void {
  if (code) response.setHeader('X-Error-Code', code);
  response.writeHead(status, { 'X-Error-Message': error }).end(JSON.stringify({ error }));
}
