import { ToolmaskError } from '../errors.js';
import { shardPath } from './shards.js';

const HUB_URL = 'https://huggingface.co';

/** How to reach the Hugging Face Hub. */
export interface HubOptions {
  /** An access token, for gated and private models. It is sent to the hub only, and never stored. */
  readonly token?: string;
  /** A mirror of the hub, in place of `https://huggingface.co`. */
  readonly hubUrl?: string;
}

export interface Hub {
  /** Ends in a slash. */
  readonly url: string;
  readonly token?: string;
}

/** Where a model comes from. `key` is the source in its one spelling, and names it in the store. */
export type Source =
  | { readonly kind: 'repo'; readonly key: string; readonly repo: string; readonly quant?: string }
  | {
      readonly kind: 'hub-file';
      readonly key: string;
      readonly repo: string;
      readonly revision: string;
      readonly path: string;
    }
  | { readonly kind: 'url'; readonly key: string }
  /** A `blob:` or `data:` URL, whose bytes are on this device already. */
  | { readonly kind: 'local'; readonly key: string };

const REPO = String.raw`\w[\w.-]*/\w[\w.-]*`;
const REPO_ID = new RegExp(String.raw`^(${REPO})(?::([\w./-]+))?$`);
const REPO_PAGE = new RegExp(String.raw`^(${REPO})(?::([\w.-]+)|/|/tree/main/?)?$`);
const FILE_LINK = new RegExp(`^(${REPO})/(?:blob|resolve|raw)/([^/]+)/(.+)$`);
const HUB_HOST = /^(?:https?:\/\/)?(?:www\.)?(?:huggingface|hf)\.co\//i;

export function parseHub({ hubUrl = HUB_URL, token }: HubOptions, baseUrl: string): Hub {
  const url = typeof hubUrl === 'string' ? parseUrl(hubUrl, baseUrl) : undefined;
  if (!url || !isHttp(url)) throw new ToolmaskError('invalid-option', '`hubUrl` must be an http or https URL.');
  // fetch() would quote a malformed token in its own error.
  if (token != null && (typeof token !== 'string' || !/^[!-~]*$/.test(token.trim()))) {
    throw new ToolmaskError('invalid-option', '`token` must be a Hugging Face access token, with nothing around it.');
  }
  return { url: url.origin + url.pathname.replace(/\/*$/, '/'), token: token?.trim() };
}

export function parseSource(input: string, hub: Hub, baseUrl: string): Source {
  const text = typeof input === 'string' ? input.trim() : '';
  if (text === '') throw invalidSource('The model source is empty or not a string');
  if (/^(blob|data):/i.test(text)) return { kind: 'local', key: text };

  // `models/small.gguf` has the shape of a hub id, but is a path.
  const [, repo, quant] = REPO_ID.exec(text) ?? [];
  if (repo && !HUB_HOST.test(text) && (quant || !/\.gguf$/i.test(repo))) return repoSource(repo, quant);

  const url = parseUrl(text.replace(HUB_HOST, hub.url), baseUrl);
  if (!url || !isHttp(url)) throw invalidSource(`"${text}" is not a model source`);
  if (url.username || url.password)
    throw invalidSource('Browsers do not fetch a URL that holds a user name or password');
  url.hash = '';
  url.pathname = shardPath(url.pathname, 0);
  return parseHubLink(url, hub) ?? { kind: 'url', key: url.href };
}

function parseHubLink(url: URL, hub: Hub): Source | undefined {
  if (!url.href.startsWith(hub.url)) return undefined;
  const rest = (url.origin + url.pathname).slice(hub.url.length);

  const [, repo, revision, path] = FILE_LINK.exec(rest) ?? [];
  if (repo) {
    const key = `${HUB_URL}/${repo}/resolve/${revision}/${path}`;
    return { kind: 'hub-file', key, repo, revision: decodePath(revision), path: decodePath(path) };
  }
  const page = REPO_PAGE.exec(rest);
  return page && !/\.gguf$/i.test(rest) ? repoSource(page[1], page[2]) : undefined;
}

function repoSource(repo: string, quant: string | undefined): Source {
  const upper = quant?.toUpperCase();
  return { kind: 'repo', key: upper ? `${repo}:${upper}` : repo, repo, quant: upper };
}

function parseUrl(text: string, baseUrl: string): URL | undefined {
  try {
    return new URL(text, baseUrl);
  } catch {
    return undefined;
  }
}

function decodePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    throw invalidSource(`The link has a stray % in "${path}"`);
  }
}

function isHttp(url: URL): boolean {
  return url.protocol === 'https:' || url.protocol === 'http:';
}

function invalidSource(problem: string): ToolmaskError {
  const forms = 'Give a hub id such as "owner/repo:Q8_0", an http or https URL, a path on this site, or a File.';
  return new ToolmaskError('invalid-source', `${problem}. ${forms}`);
}
