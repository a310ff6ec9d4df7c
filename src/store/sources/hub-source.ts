/**
 * The ways in which people name a model on the hub: an id, an `hf://` URI, or the link to one of its pages. Each is
 * parsed into a `HubPlace`, so that all spellings of one place get the same key in the store.
 */
import { ToolmaskError } from '../../errors.js';
import { shardPath } from './shards.js';

export const HUB_URL = 'https://huggingface.co';

export type HubSource = { readonly key: string; readonly repo: string; readonly revision: string } & (
  | {
      readonly kind: 'repo';
      /** Where to look: empty, or a path that ends in a slash. */
      readonly folder: string;
      readonly quant?: string;
      /** The id with a label that the key leaves out. Release 1.0 stored it under this name. */
      readonly asWritten?: string;
    }
  | { readonly kind: 'hub-file'; readonly path: string }
);

/** A repository, a folder or a file. `revision` and `path` are written as in a URL. */
interface HubPlace {
  /** Empty for a model's repository. Otherwise `datasets/` or `spaces/`. */
  readonly section?: string;
  readonly repo?: string;
  readonly revision?: string;
  readonly path?: string;
  readonly quant?: string;
  /** The word after the repository in a link, such as `blob` or `tree`. */
  readonly view?: string;
}

const SECTION = '(?<section>datasets/|spaces/)?';
const REPO = String.raw`(?<repo>\w[\w.-]*/\w[\w.-]*)`;
/** A pull request's revision is the one kind whose slashes the hub takes unescaped. */
const REVISION = String.raw`(?<revision>refs/pr/\d+|[^/:?#]+)`;
const QUANT = String.raw`(?::(?<quant>[\w./-]+))?`;

const ID = new RegExp(`^${REPO}(?:@${REVISION})?${QUANT}$`);
const URI = new RegExp(`^hf:(?://)?(?:models/)?${SECTION}${REPO}(?:@${REVISION})?(?:/(?<path>[^:?#]*))?${QUANT}$`, 'i');
const FILE_LINK = new RegExp(`^${SECTION}${REPO}/(?<view>blob|resolve|raw)/${REVISION}/(?<path>.+)$`);
const PAGE_LINK = new RegExp(
  String.raw`^${REPO}(?<!\.git)(?:\.git)?(?:/(?:tree|commit)/${REVISION}(?:/(?<path>[^:]*))?)?/?${QUANT}$`,
);
const HUB_HOST = /^(?:(?:https?:)?\/\/)?(?:www\.)?(?:huggingface|hf)\.co\//i;

const isGguf = (path = '') => /\.gguf$/i.test(path);
const match = (pattern: RegExp, text: string): HubPlace | undefined => pattern.exec(text)?.groups;

/** The model that a text names on the hub or on its mirror at `hubUrl`. Failing that, the plain URL or path to fetch. */
export function parseHubSource(text: string, hubUrl: string, baseUrl: string): HubSource | string {
  if (/^hf:/i.test(text)) return fromPlace(match(URI, text) ?? notAModel(text), hubUrl);

  const isOnHub = HUB_HOST.test(text);
  const id = isOnHub ? undefined : match(ID, text);
  // `models/small.gguf` has the shape of a hub id, but is a path.
  if (id && (id.quant || !isGguf(text))) return fromPlace(id, hubUrl);

  const link = text.replace(HUB_HOST, hubUrl);
  const url = URL.canParse(link, baseUrl) ? new URL(link, baseUrl) : undefined;
  if (!url?.href.startsWith(hubUrl)) return link;
  const rest = (url.origin + url.pathname).slice(hubUrl.length);

  const file = match(FILE_LINK, rest);
  if (file) return file.section && file.view === 'resolve' ? link : fromPlace(file, hubUrl);
  const page = match(PAGE_LINK, rest);
  // A mirror may share its origin with other files, so only on the hub itself is every link one of its own.
  if (page && (isOnHub || page.revision || page.quant || !isGguf(rest))) {
    const shown = url.searchParams.get('show_file_info') ?? url.searchParams.get('show_tensors');
    return fromPlace(shown ? { ...page, view: 'blob', path: escapePath(shown) } : page, hubUrl);
  }
  return isOnHub && !rest.includes('/resolve/') ? notAModel(text) : link;
}

function fromPlace({ section, repo = '', revision = 'main', path = '', quant, view }: HubPlace, hubUrl: string) {
  if (!view && !isGguf(path)) return section ? notAModel(section + repo) : repoSource(repo, revision, path, quant);
  if (quant) return notAModel(`${path}:${quant}`);
  const rest = shardPath(`${repo}/resolve/${revision}/${path}`, 0);
  // Only a model's repository has its listing read.
  if (section) return hubUrl + section + rest;
  const key = new URL(`${HUB_URL}/${rest}`).href;
  return { kind: 'hub-file', key, repo, revision: decode(revision), path: decode(shardPath(path, 0)) } as const;
}

function repoSource(repo: string, revision: string, path: string, label: string | undefined): HubSource {
  // Ollama's name for a repository's default model is `latest`.
  const quant = label?.toUpperCase().replace(/^LATEST$/, '') || undefined;
  const folder = decode(path).replace(/([^/])\/*$/, '$1/');
  const place = { repo, revision: decode(revision), folder, quant };
  const isPlainId = place.revision === 'main' && !folder && (quant || !isGguf(repo));
  const name = isPlainId ? repo : `hf://${repo}@${encodeURIComponent(place.revision)}/${escapePath(folder)}`;
  const asWritten = label && `${name}:${label.toUpperCase()}`;
  return { kind: 'repo', key: quant ? `${name}:${quant}` : name, asWritten, ...place };
}

/** Escapes what would end a URL's path or change its meaning. The rest is left to `URL`, as in a pasted link. */
function escapePath(path: string): string {
  return path.replace(/[%?#:]/g, encodeURIComponent);
}

function decode(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    throw new ToolmaskError('invalid-source', `The link has a stray % in "${path}". Write it as %25.`);
  }
}

function notAModel(text: string): never {
  const forms = '"owner/repo:Q8_0", "hf://owner/repo@revision/file.gguf", or the link to a model\'s page or file';
  throw new ToolmaskError('invalid-source', `"${text.split('?')[0]}" names no model on the hub. Write ${forms}.`);
}
