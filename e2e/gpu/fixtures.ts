import { join } from 'node:path';
import type { Page } from '@playwright/test';
import type { Counts } from '../../bench/gpu/count-calls.js';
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

type Tab = { page: Page; site: Site };

/** Calls an export of `compare.ts` in a worker. */
export function inWorker<T>(tab: Tab, name: string, value: unknown, options: Partial<BareEngine> = {}): Promise<T> {
  const { build = 'default' } = options;
  const engine = { build, wasmUrl: `/lib/${BUILDS[build].fileName}`, threads: 1, startsItself: true, ...options };
  return onBareEngine<T>(tab, engine, [join(import.meta.dirname, 'compare.ts'), name, value]);
}

/**
 * Runs `compare`, and gives the error of the worst batch. The CPU has its plain kernels, which keep 12 bits of each
 * activation. With 8, as llama.cpp has it, the CPU's own error would be ten times the GPU's.
 */
export async function worstError(tab: Tab, subject: Subject, options?: Partial<BareEngine>): Promise<number> {
  const errors = await inWorker<Record<number, number>>(tab, 'compare', subject, { relaxed: false, ...options });
  console.log('Errors by batch:', ...Object.entries(errors).map(([size, error]) => `${size}: ${error.toFixed(4)}`));
  return Math.max(...Object.values(errors));
}

/** What a worker with the `REPORTING` mock has asked of WebGPU so far. */
export function askWorker(page: Page): Promise<Counts & { labels: string[]; features: string[]; readBack: number }> {
  return page.evaluate(() => {
    const channel = new BroadcastChannel('gpu');
    channel.postMessage(null);
    return new Promise((resolve) => channel.addEventListener('message', ({ data }) => resolve(data)));
  });
}
