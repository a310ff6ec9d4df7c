import { test as base } from '@playwright/test';
import { randomModel } from '../../scripts/models/index.js';
import type { ServerOptions } from './server.js';
import { type Site, startSite } from './site.js';

export { expect } from '@playwright/test';

interface Fixtures extends ServerOptions {
  site: Site;
  /** The URL of the default random-weight model. */
  modelUrl: string;
}

/** Playwright's `test`, with `page` already on the site's blank page. Set headers with `test.use({ isolated, csp })`. */
export const test = base.extend<Fixtures>({
  isolated: [true, { option: true }],
  csp: [undefined, { option: true }],
  async site({ isolated, csp }, use) {
    const site = await startSite({ isolated, csp });
    await use(site);
    await site.close();
  },
  async page({ page, site }, use) {
    await page.goto(site.url);
    await use(page);
  },
  async modelUrl({ site }, use) {
    await use(site.fileUrl(await randomModel()));
  },
});
