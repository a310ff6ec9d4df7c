import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Browser } from '@playwright/test';

const SAMPLE_INTERVAL_MS = 25;

/** How far the resident memory of all the browser's processes rises during `work`, in bytes. */
export async function peakGrowth(browser: Browser, work: () => Promise<unknown>): Promise<number> {
  const devtools = await browser.newBrowserCDPSession();
  const { processInfo } = await devtools.send('SystemInfo.getProcessInfo');
  const ids = processInfo.map(({ id }) => id);
  const before = await residentBytes(ids);

  let peak = before;
  let working = true;
  const sample = async (): Promise<void> => {
    for (; working; await sleep(SAMPLE_INTERVAL_MS)) peak = Math.max(peak, await residentBytes(ids));
  };
  const finish = (): void => {
    working = false;
  };
  await Promise.all([work().finally(finish), sample()]);
  return peak - before;
}

async function residentBytes(processIds: readonly number[]): Promise<number> {
  const { stdout } = await promisify(execFile)('ps', ['-o', 'rss=', '-p', processIds.join()]);
  return stdout.split('\n').reduce((sum, kibibytes) => sum + Number(kibibytes) * 1024, 0);
}
