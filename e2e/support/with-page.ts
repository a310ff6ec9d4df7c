import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, type LaunchOptions, type Page } from '@playwright/test';
import { launchOptions } from '../../scripts/browser.js';
import type { ServerOptions } from './server.js';
import { type Site, startSite } from './site.js';

/**
 * Runs `work` on the site's blank page, outside the test runner. The browser has a fresh profile on disk: a private
 * window keeps its storage in memory, under a quota too small for real models.
 */
export async function withPage<T>(
  work: (page: Page, site: Site) => Promise<T>,
  options?: ServerOptions,
  launch: LaunchOptions = launchOptions(),
): Promise<T> {
  const profile = await mkdtemp(join(tmpdir(), 'toolmask-profile-'));
  const context = await chromium.launchPersistentContext(profile, launch);
  const site = await startSite(options);
  try {
    const page = await context.newPage();
    await page.goto(site.url);
    return await work(page, site);
  } finally {
    await context.close();
    await site.close();
    await rm(profile, { recursive: true, force: true });
  }
}
