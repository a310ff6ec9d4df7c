import { ToolmaskError } from '../../errors.js';
import { platform } from '../platform.js';
import { HUB_URL, type HubSource, parseHubSource } from './hub-source.js';
import { shardPath } from './shards.js';
import { withoutSignature } from './signed-url.js';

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
  | HubSource
  | {
      readonly kind: 'url';
      readonly key: string;
      /** What to fetch: the key, and the URL's signature if it has one. */
      readonly url: string;
      /** What else the text may have meant, to say if no model is found there. */
      readonly advice?: string;
    }
  /** A `blob:` or `data:` URL, whose bytes are on this device already. */
  | { readonly kind: 'local'; readonly key: string }
  /** A file on the disk, by its `file:` URL. */
  | { readonly kind: 'file'; readonly key: string };

/** A host with no scheme before it, which a browser would take for a folder of the page's site, or for a scheme. */
const BARE_HOST = /^(?:(?:localhost|\d+(?:\.\d+){3}|\[[\da-f:]+\])(?::\d+)?|[\w.-]+:\d+)\//i;
const DOMAIN_OR_FOLDER = /^(?:[\w-]+\.)+[a-z]{2,}\//i;
const REPO_OR_FOLDERS = /^\w[\w.-]*\/\w[\w.-]*\/./;

export function parseHub({ hubUrl = HUB_URL, token }: HubOptions, baseUrl: string): Hub {
  const url = typeof hubUrl === 'string' ? parseUrl(hubUrl, baseUrl) : undefined;
  if (!url || !isHttp(url) || [BARE_HOST, DOMAIN_OR_FOLDER].some((host) => host.test(`${hubUrl}/`))) {
    throw new ToolmaskError(
      'invalid-option',
      '`hubUrl` must start with "https://" or "http://", or be a path on this site.',
    );
  }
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
  const file = platform.findFile?.(text);
  if (file) return fileSource(file);
  const [shown] = text.split('?');
  if (BARE_HOST.test(text)) {
    throw new ToolmaskError(
      'invalid-source',
      `"${shown}" has no scheme. Write "http://${shown}" or "https://${shown}".`,
    );
  }

  const named = parseHubSource(text, hub.url, baseUrl);
  if (typeof named !== 'string') return named;

  const url = parseUrl(named, baseUrl);
  if (url?.protocol === 'file:' && platform.openFile) return fileSource(url.href);
  if (!url || !isHttp(url)) throw invalidSource(`"${shown}" is not a model source`);
  if (url.username || url.password)
    throw invalidSource('Browsers do not fetch a URL that holds a user name or password');
  url.hash = '';
  url.pathname = shardPath(url.pathname, 0);
  return { kind: 'url', key: withoutSignature(url.href), url: url.href, advice: otherMeaning(named.split('?')[0]) };
}

function fileSource(url: string): Source {
  return { kind: 'file', key: shardPath(url, 0) };
}

function otherMeaning(path: string): string | undefined {
  const taken = `"${path}" was taken for a path on this site.`;
  if (DOMAIN_OR_FOLDER.test(path)) return `${taken} For another host, write "https://${path}".`;
  return REPO_OR_FOLDERS.test(path) ? `${taken} For a file on the hub, write "hf://${path}".` : undefined;
}

function parseUrl(text: string, baseUrl: string): URL | undefined {
  return URL.canParse(text, baseUrl) ? new URL(text, baseUrl) : undefined;
}

function isHttp(url: URL): boolean {
  return url.protocol === 'https:' || url.protocol === 'http:';
}

function invalidSource(problem: string): ToolmaskError {
  const forms = 'Give a hub id such as "owner/repo:Q8_0", an http or https URL, a path on this site, or a File.';
  return new ToolmaskError('invalid-source', `${problem}. ${forms}`);
}
