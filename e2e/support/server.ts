import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import sirv from 'sirv';

/** The least that a page must allow for the library to run. */
export const STRICT_CSP =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; connect-src 'self'";

export interface ServerOptions {
  /** Sends COOP and COEP, which threads need. On by default. */
  isolated?: boolean;
  csp?: string;
}

export interface Server {
  /** Such as `http://127.0.0.1:4321`. */
  readonly origin: string;
  /** Every request answered so far, workers' too. */
  readonly requests: { path: string; status: number }[];
  /** Answers every path that starts with `prefix`. The latest route wins, so one can hide a file or break it. */
  route(prefix: string, listener: RequestListener): void;
  /** Serves a folder's files under `prefix`, which starts and ends with a slash. */
  mount(prefix: string, folder: string): void;
  close(): Promise<void>;
}

/** A static server on a free port of this machine. */
export async function startServer({ isolated = true, csp }: ServerOptions = {}): Promise<Server> {
  const requests: Server['requests'] = [];
  const routes: { prefix: string; listener: RequestListener }[] = [];
  const route: Server['route'] = (prefix, listener) => routes.push({ prefix, listener });
  const server = createServer((request, response) => {
    const path = request.url ?? '/';
    response.on('close', () => requests.push({ path, status: response.statusCode }));
    if (csp) response.setHeader('Content-Security-Policy', csp);
    if (isolated) {
      response.setHeader('Cross-Origin-Opener-Policy', 'same-origin');
      response.setHeader('Cross-Origin-Embedder-Policy', 'require-corp');
    }
    const match = routes.findLast(({ prefix }) => path.startsWith(prefix));
    if (match) match.listener(request, response);
    else response.writeHead(path === '/favicon.ico' ? 204 : 404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    route,
    mount(prefix, folder) {
      const serve = sirv(folder, { dev: true, etag: true });
      route(prefix, (request, response) => {
        request.url = request.url?.slice(prefix.length - 1);
        serve(request, response);
      });
    },
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
