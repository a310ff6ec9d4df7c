/** The script of a model's worker, and of each further thread that llama.cpp starts from there. */
import { expose, type TransferHandler, transferHandlers } from 'comlink';
import { type Platform, platform } from '../src/store/platform.js';
import { createApi, toFailure } from './api.js';
import { host, type WorkerHost } from './host.js';
import type { Failure } from './protocol.js';
import { isHelperThread, runHelperThread } from './threads.js';

// Comlink's own handler sends only an error's name and message. The page's half of this is in src/model/connection.ts.
const thrown = transferHandlers.get('throw') as TransferHandler<{ value: unknown }, Failure>;
thrown.serialize = ({ value }) => [toFailure(value), []];

/** A web worker starts by itself. Any other thread calls this, with what stands in for the browser. */
export function serve(otherHost?: WorkerHost, otherPlatform?: Platform): void {
  Object.assign(host, otherHost);
  Object.assign(platform, otherPlatform);
  const post = (event: unknown): void => host.port.postMessage(event);
  if (isHelperThread()) runHelperThread();
  else expose(createApi(post), host.port);
}

if ('WorkerGlobalScope' in globalThis) serve();
