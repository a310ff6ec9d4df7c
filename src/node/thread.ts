/** The script of a model's thread in Node, and of llama.cpp's further threads. It hosts the same worker.js as a page. */
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type MessagePort, parentPort, Worker, workerData } from 'node:worker_threads';
import nodeEndpoint from 'comlink/dist/esm/node-adapter.mjs';
import type { WorkerHost } from '../../worker/host.js';
import type { serve } from '../../worker/main.js';
import { diskPlatform } from './disk-platform.js';
import { findGpu } from './find-gpu.js';

const script = fileURLToPath(import.meta.url);

const host: WorkerHost = {
  port: nodeEndpoint(parentPort as MessagePort),
  threadName: process.argv[2] ?? '',
  startThread(name, onError) {
    // In Node, Emscripten knows its threads by their data.
    const thread = new Worker(script, { argv: [name], workerData: name.split(' ')[0] });
    thread.on('error', (error) => onError(error.message));
    return thread as unknown as globalThis.Worker;
  },
  onCrash: (listener) => process.on('uncaughtException', (error) => listener(String(error))),
  reportsDeath: true,
  fetchWasm: async (url) => (url.startsWith('file:') ? new Response(await readFile(new URL(url))) : fetch(url)),
  glueScope: { require: createRequire(script), __dirname: dirname(script) },
};

// The thread's globals are its own, so the app sees none of these.
const navigator = { hardwareConcurrency: availableParallelism(), userAgent: 'Node.js' };
Object.defineProperty(globalThis, 'navigator', { value: navigator });
Object.assign(globalThis, { crossOriginIsolated: true, __filename: script });
if (!workerData) Object.defineProperty(navigator, 'gpu', { get: findGpu });

const engine: { serve: typeof serve } = await import(
  /* @vite-ignore */ new URL('worker.js', `${import.meta.url}`).href
);
engine.serve(host, diskPlatform);
