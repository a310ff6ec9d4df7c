import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { BUILDS, glueSource } from '../../worker/build/plugin.js';
import type { Build } from '../../worker/llama/abi.js';
import type { Site } from './site.js';

export interface BareEngine {
  readonly build: Build;
  readonly wasmUrl: string;
  readonly threads: number;
  readonly relaxed?: boolean;
  /** The job then gets the runtime's options in its place, and starts what it needs. */
  readonly startsItself?: boolean;
  /** A script that runs first in the worker. */
  readonly mocks?: string;
}

/** Calls a module's export in a worker of the page, with a `Runtime` and then `values`, for what the API does not show. */
export async function onBareEngine<Result>(
  { page, site }: { page: Page; site: Site },
  engine: BareEngine,
  [file, name, ...values]: [file: string, name: string, ...values: unknown[]],
): Promise<Result> {
  const script = `import { start } from '${await site.moduleUrl(join(import.meta.dirname, 'bare-engine-worker.ts'))}';
    import { ${name} as job } from '${await site.moduleUrl(file)}';
    ${engine.mocks ?? ''}
    const glue = ${await glueSource(BUILDS[engine.build].glue)};
    start(glue, ${JSON.stringify(engine)}, (runtime) => job(runtime, ...${JSON.stringify(values)}));`;
  const path = `/${randomUUID()}.js`;
  site.route(path, (_, response) => response.writeHead(200, { 'Content-Type': 'text/javascript' }).end(script));
  return page.evaluate((path) => {
    const worker = new Worker(path, { type: 'module' });
    return new Promise<Result>((resolve, reject) => {
      worker.onmessage = ({ data }) => ('error' in data ? reject(new Error(data.error)) : resolve(data.result));
      worker.onerror = ({ message }) => reject(new Error(message));
    }).finally(() => worker.terminate());
  }, path);
}
