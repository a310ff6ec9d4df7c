import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Browser, chromium } from '@playwright/test';
import puppeteer from 'puppeteer-core';
import { STOCK_WASM } from '../../e2e/engine/stock-urls.js';
import { type Site, startSite } from '../../e2e/support/site.js';
import { findFirefox, launchOptions } from '../../scripts/browser.js';
import { peakGrowth } from '../load/memory.js';
import { median } from '../statistics.js';
import type { Speed } from './page.js';

export const SETUPS = ['two threads', 'one thread', 'compat build', 'Firefox'] as const;
type Setup = (typeof SETUPS)[number];

interface Contest {
  readonly setup: Setup;
  readonly model: string;
  /** The folder of a built library. Without it, stock wllama runs. */
  readonly library?: string;
  readonly rounds: number;
  /** Only in Chromium. */
  readonly measuresMemory?: boolean;
}

const PROMPT_TOKENS = 190;
/** A browser optimises the engine during its first second or so. */
const WARM_UP_TOKENS = 16;

/** Runs one contender in a browser of its own. `memory` is how far Chromium's resident memory rose, in bytes. */
export async function contest(options: Contest): Promise<Speed & { memory?: number }> {
  const { setup, model, library, rounds, measuresMemory } = options;
  const site = await startSite({ isolated: setup !== 'one thread' });
  const isFirefox = setup === 'Firefox';
  const browser = isFirefox
    ? await puppeteer.launch({ browser: 'firefox', executablePath: findFirefox() })
    : await chromium.launch(launchOptions());
  try {
    const page: { goto(url: string): unknown; evaluate(code: string): Promise<unknown> } = await browser.newPage();
    await page.goto(site.url);
    const module = await site.moduleUrl(join(import.meta.dirname, 'page.ts'));
    const call = (name: string, ...values: unknown[]) =>
      page.evaluate(`import('${module}').then((page) => page.${name}(...${JSON.stringify(values)}))`);

    const warmUp = async (): Promise<void> => {
      if (library) await call('loadLibrary', await serveLibrary(site, library, setup), site.fileUrl(model));
      else await call('loadWllama', site.fileUrl(STOCK_WASM), site.fileUrl(model));
      await call('measure', WARM_UP_TOKENS);
      if (measuresMemory) await call('measure', PROMPT_TOKENS);
    };
    // Watching memory takes processor time, so it ends before anything is timed.
    const memory = measuresMemory ? await peakGrowth(browser as Browser, warmUp) : void (await warmUp());
    const speeds: Speed[] = [];
    while (speeds.length < rounds) speeds.push((await call('measure', PROMPT_TOKENS)) as Speed);
    const middle = (key: keyof Speed): number => median(speeds.map((speed) => speed[key]));
    return { reading: middle('reading'), writing: middle('writing'), memory };
  } finally {
    await browser.close();
    await site.close();
  }
}

async function serveLibrary(site: Site, folder: string, setup: Setup): Promise<string> {
  site.mount('/contender/', folder);
  if (setup === 'compat build') {
    const script = `delete WebAssembly.Suspending;${await readFile(join(folder, 'worker.js'), 'utf8')}`;
    site.route('/contender/worker.js', (_, response) =>
      response.writeHead(200, { 'Content-Type': 'text/javascript' }).end(script),
    );
  }
  return '/contender/';
}
