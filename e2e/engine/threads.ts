import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { DIST } from '../../scripts/paths.js';
import type { Site } from '../support/site.js';

/** Scripts that run first in a model's worker and in its further threads, where a page's own mocks do not reach. */
export function mockThreads(site: Site, { worker = '', helper = '' }: { worker?: string; helper?: string }): void {
  const mocks = `if (self.name.startsWith('em-pthread')) {${helper}} else {${worker}}`;
  const script = `${mocks}\n${readFileSync(join(DIST, 'worker.js'), 'utf8')}`;
  site.route('/lib/worker.js', (_, response) =>
    response.writeHead(200, { 'Content-Type': 'text/javascript' }).end(script),
  );
}

/** A script that runs `code` when the page posts on the channel of that name. */
export const onCue = (channel: string, code: string): string =>
  `(self.cue = new BroadcastChannel('${channel}')).onmessage = () => { ${code} };`;

/** Makes a thread look like Safari's, which has no promise integration. */
export const WITHOUT_JSPI = 'delete WebAssembly.Suspending; delete WebAssembly.promising;';

/**
 * How many workers of the page's origin the browser is running. Playwright hears of a nested worker's end only through
 * its parent, so `page.workers()` keeps one for good if the parent's end is reported first.
 */
export async function countWorkers(page: Page): Promise<number> {
  const devtools = await page.context().newCDPSession(page);
  const { targetInfos } = await devtools.send('Target.getTargets');
  await devtools.detach();
  const { origin } = new URL(page.url());
  return targetInfos.filter(({ type, url }) => type === 'worker' && url.includes(`${origin}/`)).length;
}
