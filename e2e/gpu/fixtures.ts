import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { launchOptions } from '../../scripts/browser.js';
import { BUILDS } from '../../worker/build/plugin.js';
import { test as base, expect } from '../engine/fixtures.js';
import { type BareEngine, onBareEngine } from '../support/bare-engine.js';
import type { Site } from '../support/site.js';
import type { Subject } from './compare.js';

export { expect };

const browserPath = process.env.WEBGPU_CHROMIUM_PATH || undefined;

/** Its browser has WebGPU, which is a software adapter where there is no GPU. */
export const test = base.extend({
  launchOptions: [launchOptions(browserPath), { scope: 'worker' }],
  async page({ page }, use) {
    const usable = await page.evaluate(async () => (await navigator.gpu?.requestAdapter())?.features.has('shader-f16'));
    test.skip(
      !usable && !browserPath,
      'This browser has no WebGPU adapter with shader-f16. Set WEBGPU_CHROMIUM_PATH to one that has.',
    );
    await use(page);
  },
});

/** Runs `compare`, and gives the error of the worst batch. */
export async function worstError(
  { page, site }: { page: Page; site: Site },
  subject: Subject,
  { build = 'default', ...rest }: Partial<BareEngine> = {},
): Promise<number> {
  const engine = { build, wasmUrl: `/lib/${BUILDS[build].fileName}`, threads: 1, startsItself: true, ...rest };
  const job = join(import.meta.dirname, 'compare.ts');
  const errors = await onBareEngine<Record<number, number>>({ page, site }, engine, [job, 'compare', subject]);
  console.log('Errors by batch:', ...Object.entries(errors).map(([size, error]) => `${size}: ${error.toFixed(4)}`));
  return Math.max(...Object.values(errors));
}
