import { resolveObjectURL } from 'node:buffer';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import nodeEndpoint from 'comlink/dist/esm/node-adapter.mjs';
import { messageOf, ToolmaskError } from '../errors.js';
import type { Workers } from '../model/workers.js';
import { freeLocksOf } from './disk-locks.js';
import { lockFolder } from './disk-platform.js';

/** Runs each model in a worker thread. */
export const nodeWorkers: Workers = {
  obstacle: () => undefined,

  async carry(source, isProjector) {
    if (isProjector) {
      const message = 'Node cannot decode images. Leave `projector` out, or load the model in a browser.';
      throw new ToolmaskError('unsupported-environment', message);
    }
    // A `blob:` URL is known only in the thread that made it, and the Blob of `fs.openAsBlob` cannot be posted.
    const blob = typeof source === 'string' ? resolveObjectURL(source) : source;
    return blob ? new File([await blob.arrayBuffer()], (blob as Partial<File>).name ?? 'The Blob') : source;
  },

  start(url, onDeath) {
    const script = new URL('node-worker.js', url).href;
    if (!script.startsWith('file:')) throw missing(script);
    // The program's own flags, such as a loader of TypeScript, are of no use to the engine.
    const worker = new Worker(fileURLToPath(script), { execArgv: [] });
    const [folder, { threadId }] = [lockFolder(), worker];
    worker.on('error', (error: NodeJS.ErrnoException) =>
      onDeath(error.code?.endsWith('MODULE_NOT_FOUND') ? missing(script) : messageOf(error)),
    );
    const exited = new Promise<void>((resolve) =>
      worker.once('exit', (code) => {
        freeLocksOf(folder, threadId);
        onDeath(`It exited with code ${code}.`);
        resolve();
      }),
    );
    return {
      port: nodeEndpoint(worker),
      terminate: () => void worker.terminate(),
      ended() {
        worker.ref();
        return exited;
      },
      setBusy: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
    };
  },
};

function missing(script: string): ToolmaskError {
  const advice = "Keep toolmask out of the server's bundle, or set `assetsUrl` to the package's `dist` folder.";
  return new ToolmaskError('worker-blocked', `The worker ${script} is missing. ${advice}`);
}
