import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DIST } from '../../scripts/paths.js';
import type { Site } from '../support/site.js';

/** Scripts that run first in a model's threads, where a page's own mocks do not reach. */
export function mockThreads(site: Site, { worker = '', engine = '' }: { worker?: string; engine?: string }): void {
  // wllama makes the engine thread from a Blob, whose text starts with its options.
  const intoEngine = `self.Blob = new Proxy(Blob, {
    construct: (Native, [parts, options]) => new Native(
      String(parts?.[0]).startsWith('const RUN_OPTIONS') ? [${JSON.stringify(`{${engine}}`)}, ...parts] : parts, options),
  });`;
  const script = `{${worker}}\n${engine && intoEngine}\n${readFileSync(join(DIST, 'worker.js'), 'utf8')}`;
  site.route('/lib/worker.js', (_, response) =>
    response.writeHead(200, { 'Content-Type': 'text/javascript' }).end(script),
  );
}

/** A script that runs `code` when the page posts on the channel of that name. */
export const onCue = (channel: string, code: string): string =>
  `(self.cue = new BroadcastChannel('${channel}')).onmessage = () => { ${code} };`;

/** Makes a thread look like Safari's, which has no promise integration. */
export const WITHOUT_JSPI = 'delete WebAssembly.Suspending; delete WebAssembly.promising;';
