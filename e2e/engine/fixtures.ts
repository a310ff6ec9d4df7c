import { join } from 'node:path';
import type { JSHandle, Page } from '@playwright/test';
import type { LoadOptions, Model } from 'toolmask';
import { randomModel } from '../../scripts/models/index.js';
import { test as base, expect } from '../support/fixtures.js';
import { type Site, startSite } from '../support/site.js';
import { BRIEF_TEMPLATE } from '../support/tiny-model.js';
import type * as Helpers from './helpers.js';

declare global {
  interface Window {
    helpers: typeof Helpers;
  }
}

export const VALID_TIDE = [{ port: expect.stringMatching(/^(North|South)$/), days: expect.any(Number) }];

/** The path of a random-weight model with Qwen3's 151,936 tokens, which is slow enough to load to be worth sharing. */
export const qwenModel = (): Promise<string> => randomModel({ template: BRIEF_TEMPLATE });

/** Loads a model once for all the tests that name the same file and options. Its prompt cache is shared too. */
type SharedModel = (path: string, options?: LoadOptions) => Promise<JSHandle<Model>>;

/** Gives the page `window.helpers`, and a list that gathers its uncaught errors. */
async function equip(page: Page, site: Site): Promise<string[]> {
  const uncaught: string[] = [];
  page.on('pageerror', (error) => uncaught.push(error.message));
  const url = await site.moduleUrl(join(import.meta.dirname, 'helpers.ts'));
  await page.evaluate(async (url) => void Object.assign(window, { helpers: await import(url) }), url);
  return uncaught;
}

/** Both `page` and the shared models' page have `window.helpers`, and fail a test on any uncaught error. */
export const test = base.extend<{ sharedModel: SharedModel }, { modelHost: { load: SharedModel; uncaught: string[] } }>(
  {
    async page({ page, site }, use) {
      const uncaught = await equip(page, site);
      await use(page);
      expect(uncaught).toEqual([]);
    },
    modelHost: [
      async ({ browser }, use) => {
        const site = await startSite({ isolated: false });
        const page = await browser.newPage();
        await page.goto(site.url);
        const models = new Map<string, ReturnType<SharedModel>>();
        const load: SharedModel = (path, options) => {
          const key = JSON.stringify([path, options]);
          const request = { url: site.fileUrl(path), options };
          const model =
            models.get(key) ??
            page.evaluateHandle(({ url, options }) => window.toolmask.loadModel(url, options), request);
          models.set(key, model);
          return model;
        };
        await use({ load, uncaught: await equip(page, site) });
        await page.close();
        await site.close();
      },
      { scope: 'worker' },
    ],
    async sharedModel({ modelHost }, use) {
      await use(modelHost.load);
      expect(modelHost.uncaught).toEqual([]);
    },
  },
);

export { expect };
