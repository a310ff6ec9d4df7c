import { type BrowserContext, test as base } from '@playwright/test';
import type { ServerOptions } from './server.js';
import { type Site, startSite } from './site.js';
import { tinyModel } from './tiny-model.js';

export { expect } from '@playwright/test';

interface Fixtures extends ServerOptions {
  site: Site;
  /** The URL of the tiny random-weight model. */
  modelUrl: string;
}

/**
 * Playwright's `test`, with `page` already on the site's blank page. The page has one thread unless it is isolated. Set
 * headers with `test.use({ isolated, csp })`.
 */
export const test = base.extend<Fixtures, { sharedContext: BrowserContext }>({
  isolated: [false, { option: true }],
  csp: [undefined, { option: true }],
  // A new window costs more than most tests do. So each test gets a tab, and an origin that keeps its storage apart.
  sharedContext: [
    async ({ browser }, use) => {
      const context = await browser.newContext();
      // The window would close with its last tab.
      await context.newPage();
      await use(context);
      await context.close();
    },
    { scope: 'worker' },
  ],
  async site({ isolated, csp }, use) {
    const site = await startSite({ isolated, csp });
    await use(site);
    await site.close();
  },
  async page({ sharedContext, site }, use) {
    const page = await sharedContext.newPage();
    await page.goto(site.url);
    await use(page);
    const [first, ...tabs] = sharedContext.pages();
    await Promise.all(tabs.map((tab) => tab.close()));
    // A later test may get the same port.
    const devtools = await sharedContext.newCDPSession(first);
    await devtools.send('Storage.clearDataForOrigin', { origin: site.origin, storageTypes: 'all' });
    await devtools.detach();
  },
  async modelUrl({ site }, use) {
    await use(site.fileUrl(await tinyModel()));
  },
});
