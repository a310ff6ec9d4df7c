/**
 * One HTTP request of the store's. This file adds the hub's token, gives up on a connection that goes silent, waits out
 * rate limits, and turns each failure into an error that says what to do.
 */
import { messageOf, ToolmaskError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import type { Hub } from '../sources/source.js';
import { wait } from './wait.js';

const BUFFER_BYTES = 2 * 2 ** 20;
/** How long to wait after each answer of 429 that names no wait itself. After the last, the answer is an error. */
const RATE_LIMIT_WAITS_MS = [1000, 4000, 15_000];
/** The hub counts requests in windows of five minutes, so it never asks for a longer wait. */
const LONGEST_WAIT_MS = 300_000;
const HUB_HOSTS = /(?:^|\.)(?:huggingface|hf)\.co$/;

export type Chunk = Uint8Array<ArrayBuffer>;

/** What all requests of one load share. */
export interface Network {
  readonly hub: Hub;
  readonly signal: AbortSignal;
}

export interface HttpReply {
  readonly status: number;
  readonly headers: Headers;
  /** The next piece of the body, valid until the next call, or undefined at its end. Throws `download-interrupted`. */
  read(): Promise<Chunk | undefined>;
  /** Drops the rest of the body. */
  close(): void;
}

interface RequestOptions {
  readonly method?: 'HEAD';
  readonly from?: number;
}

/** As `requestOnce`, but waits out a rate limit for as long as the server asks. */
export async function request(url: string, network: Network, options?: RequestOptions): Promise<HttpReply> {
  for (const usualWait of RATE_LIMIT_WAITS_MS) {
    const reply = await requestOnce(url, network, options);
    const pause = askedWait(reply) ?? (reply.status === 429 ? usualWait : Infinity);
    if (pause > LONGEST_WAIT_MS) return reply;
    reply.close();
    await wait(pause, network.signal);
  }
  return requestOnce(url, network, options);
}

/** The milliseconds that a busy server asks for: the hub in `RateLimit: "api";r=0;t=55`, others in `Retry-After`. */
function askedWait({ status, headers }: HttpReply): number | undefined {
  if (status !== 429 && status !== 503) return undefined;
  const reset = status === 429 ? /;\s*t\s*=\s*(\d+)/.exec(headers.get('RateLimit') ?? '')?.[1] : undefined;
  const asked = reset ?? headers.get('Retry-After') ?? '';
  const ms = /^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  return ms >= 0 ? ms : undefined;
}

/** Sends one request. Throws `network-unavailable` if no answer comes, but leaves the status to the caller. */
export async function requestOnce(
  url: string,
  { hub, signal }: Network,
  { method, from = 0 }: RequestOptions = {},
): Promise<HttpReply> {
  const connection = new AbortController();

  async function unlessStalled<T>(step: Promise<T>, fail: (reason: string) => ToolmaskError): Promise<T> {
    const timer = setTimeout(() => connection.abort(), LIMITS.downloadStall);
    try {
      return await step;
    } catch (error) {
      signal.throwIfAborted();
      throw fail(connection.signal.aborted ? `silent for ${LIMITS.downloadStall / 1000} seconds` : messageOf(error));
    } finally {
      clearTimeout(timer);
    }
  }

  const headers = new Headers();
  // A plain Range needs no CORS preflight. If-Range would, so the caller compares validators itself.
  if (from > 0) headers.set('Range', `bytes=${from}-`);
  // fetch() drops this header at a redirect to another origin, such as the hub's CDN.
  if (hub.token && url.startsWith(hub.url)) headers.set('Authorization', `Bearer ${hub.token}`);

  const init: RequestInit = {
    method,
    headers,
    // The HTTP cache would hold a second copy of the model, or repeat an error page.
    cache: 'no-store',
    // The hub answers 404 to some sites' referrers, such as those of workers.dev. An app's own host may require one.
    referrerPolicy: url.startsWith(hub.url) || HUB_HOSTS.test(new URL(url).hostname) ? 'no-referrer' : undefined,
    signal: AbortSignal.any([signal, connection.signal]),
  };
  const response = await unlessStalled(fetch(url, init), (reason) => unreachable(url, reason));
  const next = response.body && chunksOf(response.body);
  return {
    status: response.status,
    headers: response.headers,
    read: async () => (next ? unlessStalled(next(), (reason) => interrupted(url, reason)) : undefined),
    close: () => connection.abort(),
  };
}

/** Reads through one buffer, which saves about a third of a download's CPU time over a new buffer for each chunk. */
function chunksOf(body: ReadableStream<Chunk>): () => Promise<Chunk | undefined> {
  let reader: ReadableStreamBYOBReader;
  try {
    reader = body.getReader({ mode: 'byob' });
  } catch {
    // Not every browser's bodies are byte streams.
    const plain = body.getReader();
    return async () => (await plain.read()).value;
  }
  let buffer = new ArrayBuffer(BUFFER_BYTES);
  return async () => {
    const { done, value } = await reader.read(new Uint8Array(buffer));
    if (done) return undefined;
    buffer = value.buffer;
    return value;
  };
}

/** Throws, and closes the reply, unless its status is a success. */
export function checkStatus(reply: HttpReply, url: string, hub: Hub): void {
  if (reply.status >= 200 && reply.status < 300) return;
  reply.close();
  const detail = reply.headers.get('X-Error-Message');
  const answer = `${url} answered HTTP ${reply.status}${detail ? ` (${detail})` : ''}.`;

  if (reply.status === 404 || reply.status === 410) {
    throw new ToolmaskError('model-not-found', `${answer} Check the model's name or URL.`);
  }
  if (reply.status !== 401 && reply.status !== 403) {
    const pause = askedWait(reply);
    const when = pause ? `in ${Math.ceil(pause / 1000)} seconds` : 'later';
    throw new ToolmaskError('http-error', `${answer} Try again ${when}.`);
  }
  if (!url.startsWith(hub.url)) {
    throw new ToolmaskError(
      'unauthorized',
      `${answer} Check that this page may read the file, and that the link has not expired.`,
    );
  }
  if (reply.headers.get('X-Error-Code') === 'GatedRepo') {
    const advice = "The model is gated: accept its terms on the hub, and pass that account's access token as `token`.";
    throw new ToolmaskError('unauthorized', `${answer} ${advice}`);
  }
  // To a stranger, the hub answers 401 both for a private repository and for one that does not exist.
  if (reply.status === 401 && !hub.token) {
    throw new ToolmaskError('model-not-found', `${answer} Check the model's name, or pass \`token\` if it is private.`);
  }
  throw new ToolmaskError('unauthorized', `${answer} Pass a valid \`token\` that may read this repository.`);
}

/** The length that a reply announces. Under a content encoding it is not the file's, so it is only ever a hint. */
export function announcedLength(reply: HttpReply): number | undefined {
  const length = Number(reply.headers.get('Content-Length'));
  const encoding = reply.headers.get('Content-Encoding') ?? 'identity';
  return length > 0 && encoding === 'identity' ? length : undefined;
}

export function interrupted(url: string, reason: string): ToolmaskError {
  const message = `The download of ${url} broke off (${reason}). Load the model again to go on with it.`;
  return new ToolmaskError('download-interrupted', message);
}

function unreachable(url: string, reason: string): ToolmaskError {
  const advice = "Check the connection, the host's CORS headers and connect-src in the page's Content-Security-Policy.";
  const message = `The model is not cached, and the network is unavailable for ${url} (${reason}). ${advice}`;
  return new ToolmaskError('network-unavailable', message);
}
