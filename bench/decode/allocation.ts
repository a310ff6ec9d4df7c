// Measures what a step's mask and sampler allocate, and how long a pick takes, in Chromium.
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { startSite } from '../../e2e/support/site.js';
import { launchOptions } from '../../scripts/browser.js';
import { randomModel } from '../../scripts/models/index.js';
import type { StepCosts } from './allocation-page.js';

export async function measureStepCosts(): Promise<StepCosts> {
  const options = launchOptions();
  const browser = await chromium.launch({
    ...options,
    args: [...(options.args ?? []), '--js-flags=--expose-statistics'],
  });
  const site = await startSite();
  try {
    const page = await browser.newPage();
    await page.goto(site.url);
    const module = await site.moduleUrl(join(import.meta.dirname, 'allocation-page.ts'));
    const urls = [module, site.fileUrl(await randomModel())];
    return await page.evaluate(async ([module, model]) => (await import(module)).measure(model), urls);
  } finally {
    await browser.close();
    await site.close();
  }
}
