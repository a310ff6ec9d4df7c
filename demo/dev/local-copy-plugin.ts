import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import sirv from 'sirv';
import type { Plugin } from 'vite';
import type { MakingProgress } from '../../scripts/models/real-model.js';
import { FILE_PATH, type LocalCopyStatus, STATUS_PATH } from './local-copy-protocol.js';

/** Has the development server offer the model at `path`, which `make` writes when the page asks for it. */
export function localCopy(
  path: string,
  make: (report: (progress: MakingProgress) => void) => Promise<unknown>,
): Plugin {
  let work: LocalCopyStatus | undefined;
  const status = (): LocalCopyStatus => work ?? { state: existsSync(path) ? 'ready' : 'absent' };

  async function start(): Promise<void> {
    work = { state: 'making', step: 'download' };
    try {
      await make((progress) => {
        if (work?.state === 'making') work = { state: 'making', ...progress };
      });
      work = undefined;
    } catch (error) {
      work = { state: 'failed', problem: error instanceof Error ? error.message : String(error) };
    }
  }

  return {
    name: 'local-copy',
    apply: 'serve',
    configureServer({ middlewares }) {
      const serve = sirv(dirname(path), { dev: true });
      middlewares.use(FILE_PATH, (request, response) => {
        request.url = `/${basename(path)}`;
        serve(request, response);
      });
      middlewares.use(STATUS_PATH, (request, response) => {
        if (request.method === 'POST') {
          // Any page that is open in the browser can post here, and only ours may start a download.
          if (request.headers['sec-fetch-site'] !== 'same-origin') return void response.writeHead(403).end();
          if (['absent', 'failed'].includes(status().state)) void start();
        }
        response.writeHead(200, { 'Content-Type': 'application/json' }).end(JSON.stringify(status()));
      });
    },
  };
}
