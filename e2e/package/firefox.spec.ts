import { join } from 'node:path';
import puppeteer from 'puppeteer-core';
import { findFirefox } from '../../scripts/browser.js';
import { test } from '../support/fixtures.js';
import { expectValidOutcome } from './expect-call.js';

// Playwright drives only its own patched Firefox; Puppeteer drives a stock one, over WebDriver BiDi.
const executablePath = findFirefox();

for (const isolated of [true, false]) {
  test.describe(`Firefox ${isolated ? 'with' : 'without'} threads`, { tag: '@slow' }, () => {
    test.skip(!executablePath, 'Firefox is not on the PATH, and FIREFOX_PATH is not set');
    test.use({ isolated });

    test('loads a model, which calls a tool under the mask', async ({ site, modelUrl }) => {
      const app = await site.moduleUrl(join(import.meta.dirname, 'app/masked-call.js'));
      const browser = await puppeteer.launch({ browser: 'firefox', executablePath });
      try {
        const page = await browser.newPage();
        await page.goto(`${site.url}?model=${encodeURIComponent(modelUrl)}`);
        expectValidOutcome(await page.evaluate(`import('${app}').then(({ outcome }) => outcome())`));
      } finally {
        await browser.close();
      }
    });
  });
}
