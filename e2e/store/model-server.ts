import { createHash } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { type Server, startServer } from '../support/server.js';

/** How a file is served. Positions count from the start of the file, whatever range was asked for. */
export interface Behaviour {
  status?: number;
  /** Drops each connection that gets this far. */
  cutAt?: number;
  /** Drops each connection after this many bytes of its own. */
  cutAfter?: number;
  /** Goes silent here until `resume()`. */
  pauseAt?: number;
  /** Answers 200 and the whole file, whatever the Range. */
  ignoreRange?: boolean;
  /** Exposes no header beyond those that CORS always shows. */
  hideHeaders?: boolean;
  /** Sends no Content-Length. */
  chunked?: boolean;
  /** `live` compresses whole answers only, as nginx does. `stored` serves a compressed object, ranges too, as S3 does. */
  gzip?: 'live' | 'stored';
  /** By default, made from the bytes. `false` sends none. */
  etag?: string | false;
  lastModified?: string;
}

export interface Logged {
  readonly method: string;
  readonly path: string;
  /** Where the Range starts. */
  readonly from?: number;
  readonly authorization?: string;
  readonly referer?: string;
  /** Bytes of the body so far. */
  sent: number;
}

/** Lets the browser read what was sent before a cut, which it would otherwise discard. */
const DRAIN_MS = 150;

export const sha256Of = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

/** A host of model files on an origin of its own, which can go wrong in the ways that real ones do. */
export class ModelServer {
  readonly origin: string;
  /** Every request but CORS preflights, as it arrives. */
  readonly log: Logged[] = [];
  /** While set, every request meets this in place of an answer. */
  outage?: 'reset' | 'silence' | 503;
  readonly #server: Server;
  readonly #files = new Map<string, { bytes: Uint8Array; behaviour: Behaviour }>();
  #paused: (() => void)[] = [];

  static async start(): Promise<ModelServer> {
    return new ModelServer(await startServer({ isolated: false }));
  }

  private constructor(server: Server) {
    this.#server = server;
    this.origin = server.origin;
    this.route('/', (request, response, logged) => this.#sendFile(request, response, logged));
  }

  /** Serves bytes at a path, in place of what was there, and returns their URL. */
  serve(path: string, content: Uint8Array | string, behaviour: Behaviour = {}): string {
    const bytes = typeof content === 'string' ? Buffer.from(content) : content;
    this.#files.set(path, { bytes, behaviour: { etag: `"${sha256Of(bytes)}"`, ...behaviour } });
    return this.origin + path;
  }

  /** Answers the paths under `prefix` some other way, with CORS, the log and outages seen to. */
  route(prefix: string, answer: (request: IncomingMessage, response: ServerResponse, logged: Logged) => void): void {
    this.#server.route(prefix, (request, response) => {
      const { method = 'GET', url: path = '/', headers } = request;
      response.setHeader('Access-Control-Allow-Origin', '*');
      response.setHeader('Access-Control-Expose-Headers', '*');
      if (method === 'OPTIONS') {
        response.writeHead(204, { 'Access-Control-Allow-Headers': 'Authorization, Range' }).end();
        return;
      }
      const from = headers.range ? Number(/\d+/.exec(headers.range)) : undefined;
      const logged = { method, path, from, authorization: headers.authorization, referer: headers.referer, sent: 0 };
      this.log.push(logged);
      if (this.outage === 'reset') response.destroy();
      else if (this.outage === 503) response.writeHead(503).end();
      else if (!this.outage) answer(request, response, logged);
    });
  }

  /** The GET requests so far. */
  get downloads(): Logged[] {
    return this.log.filter(({ method }) => method === 'GET');
  }

  get bytesSent(): number {
    return this.log.reduce((sum, { sent }) => sum + sent, 0);
  }

  /** Lets the paused answers go on. */
  resume(): void {
    for (const proceed of this.#paused.splice(0)) proceed();
  }

  close(): Promise<void> {
    return this.#server.close();
  }

  async #sendFile(request: IncomingMessage, response: ServerResponse, logged: Logged): Promise<void> {
    const file = this.#files.get(decodeURIComponent(logged.path.split('?')[0]));
    if (!file) return void response.writeHead(404).end('gone');
    const { behaviour } = file;
    const from = behaviour.ignoreRange ? undefined : logged.from;
    const compressed = behaviour.gzip === 'stored' || (behaviour.gzip === 'live' && from === undefined);
    const bytes = compressed ? gzipSync(file.bytes, { level: 1 }) : file.bytes;
    if (from !== undefined && from >= bytes.length) return void response.writeHead(416).end();

    writeHead(response, behaviour, { size: bytes.length, from, compressed });
    if (request.method === 'HEAD') return void response.end();

    let at = from ?? 0;
    const sendUpTo = (end: number) => {
      const chunk = bytes.subarray(at, end);
      at += chunk.length;
      logged.sent += chunk.length;
      return new Promise((flushed) => response.write(chunk, flushed));
    };
    if (behaviour.pauseAt !== undefined && behaviour.pauseAt > at) {
      sendUpTo(behaviour.pauseAt);
      await new Promise<void>((proceed) => this.#paused.push(proceed));
      if (response.destroyed) return;
    }
    await sendUpTo(Math.min(behaviour.cutAt ?? Infinity, at + (behaviour.cutAfter ?? Infinity)));
    if (at === bytes.length) return void response.end();
    await sleep(DRAIN_MS);
    response.destroy();
  }
}

function writeHead(
  response: ServerResponse,
  { status, hideHeaders, chunked, etag, lastModified }: Behaviour,
  { size, from, compressed }: { size: number; from?: number; compressed: boolean },
): void {
  if (hideHeaders) response.removeHeader('Access-Control-Expose-Headers');
  if (!chunked) response.setHeader('Content-Length', size - (from ?? 0));
  if (from !== undefined) response.setHeader('Content-Range', `bytes ${from}-${size - 1}/${size}`);
  if (compressed) response.setHeader('Content-Encoding', 'gzip');
  if (etag) response.setHeader('ETag', etag);
  if (lastModified) response.setHeader('Last-Modified', lastModified);
  response.writeHead(status ?? (from === undefined ? 200 : 206)).flushHeaders();
}
