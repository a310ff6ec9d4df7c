// Against stock wllama: a stored Granite's load, first and cached loads of over 600 MB, and a download's memory.
// The server is on this machine, so a first load is bound by the CPU: the worst case for the one that also hashes.
import { createHash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Page } from '@playwright/test';
import { STOCK_WASM } from '../e2e/engine/stock-urls.js';
import type { Site } from '../e2e/support/site.js';
import { withPage } from '../e2e/support/with-page.js';
import buildLibrary from '../scripts/build-library.js';
import { randomModel } from '../scripts/models/index.js';
import { quantisedModel } from '../scripts/models/quantise.js';
import { peakGrowth } from './load/memory.js';
import type * as InPage from './load/page.js';
import { median, round } from './statistics.js';

/** How many times as fast as stock wllama. The other two are shares of its time. */
const STORED_LOAD_TARGET = 2;
const FIRST_LOAD_TARGET = 1.25;
const CACHED_LOAD_TARGET = 1.1;
/** Extra memory for each extra byte of the file. A download held in memory would score 1. */
const MEMORY_SLOPE_TARGET = 0.1;

const SETTLE_MS = 1000;

const CONTENDERS = {
  wllama: { library: 'wllama', hashed: false },
  toolmask: { library: 'toolmask', hashed: false },
  'toolmask, SHA-256': { library: 'toolmask', hashed: true },
} as const;
type Contender = keyof typeof CONTENDERS;
const NAMES = Object.keys(CONTENDERS) as Contender[];

interface ModelFile {
  readonly path: string;
  readonly size: number;
  readonly sha256: string;
}

const { values } = parseArgs({
  options: {
    rounds: { type: 'string', default: '5' },
    only: { type: 'string' },
  },
});
if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error(`--rounds takes a count, not ${values.rounds}.`);

// Qwen3-0.6B's vocabulary, layer count and KV cache. The larger file has about its size too.
const modelOfWidth = (embedding: number): Promise<string> => randomModel({ kv: 'realistic', embedding });
const rounds = Number(values.rounds);
const PARTS: Record<string, () => Promise<boolean>> = {
  stored: async () => compareStored(await quantisedModel('Granite-4.0-350M', 'Q4_K_M')),
  times: async () => compareTimes(await describe(await modelOfWidth(448))),
  memory: async () => compareMemory(await describe(await modelOfWidth(160)), await describe(await modelOfWidth(448))),
};
if (values.only && !PARTS[values.only]) throw new Error(`--only takes ${Object.keys(PARTS).join(', ')}.`);
await buildLibrary();
for (const name of values.only ? [values.only] : Object.keys(PARTS)) if (!(await PARTS[name]())) process.exitCode = 1;

/** The time to a first token is given too, since a load could seem quick by leaving its work for later. */
async function compareStored(path: string): Promise<boolean> {
  const names = ['wllama', 'toolmask'] as const;
  const samples = { wllama: [] as InPage.Visit[], toolmask: [] as InPage.Visit[] };
  await withPage(
    async (page, site) => {
      // Pass 0 stores the model.
      for (let pass = 0; pass <= rounds; pass++) {
        for (const name of names) {
          const visit = (await call(page, site, 'timeVisit', name, { path })) as InPage.Visit;
          if (pass > 0) samples[name].push(visit);
        }
      }
    },
    { isolated: true },
  );
  const time = (name: keyof typeof samples, until: keyof InPage.Visit) =>
    median(samples[name].map((visit) => visit[until]));
  console.log(`Loading a stored Granite on two threads, median of ${rounds}. Target: ${STORED_LOAD_TARGET}× as fast.`);
  const rows = (['loaded', 'firstToken'] as const).map((until) => {
    const [stock, ours] = names.map((name) => Math.round(time(name, until)));
    return [until, { 'wllama, ms': stock, 'toolmask, ms': ours, '×': round(stock / ours) }];
  });
  console.table(Object.fromEntries(rows));
  return time('wllama', 'loaded') / time('toolmask', 'loaded') >= STORED_LOAD_TARGET;
}

async function compareTimes(model: ModelFile): Promise<boolean> {
  const samples: { name: Contender; first: number; cached: number }[] = [];
  await withPage(
    async (page, site) => {
      // The contenders take turns, so that other work on the machine slows them alike. Pass 0 warms the caches.
      for (let pass = 0; pass <= rounds; pass++) {
        for (const name of NAMES) {
          await call(page, site, 'clearStorage', name, model);
          const first = Number(await call(page, site, 'timeLoad', name, model));
          const cached = Number(await call(page, site, 'timeLoad', name, model));
          if (pass > 0) samples.push({ name, first, cached });
        }
      }
    },
    { isolated: false },
  );

  const time = (name: Contender, load: 'first' | 'cached'): number =>
    median(samples.filter((sample) => sample.name === name).map((sample) => sample[load]));
  const ratio = (name: Contender, load: 'first' | 'cached'): number => time(name, load) / time('wllama', load);
  console.log(
    `Loading ${megabytes(model.size)} MB, median of ${rounds}. Targets: ${FIRST_LOAD_TARGET}× first, ${CACHED_LOAD_TARGET}× cached.`,
  );
  printTable((name) => ({
    'first, ms': Math.round(time(name, 'first')),
    'first, ×': round(ratio(name, 'first')),
    'cached, ms': Math.round(time(name, 'cached')),
    'cached, ×': round(ratio(name, 'cached')),
  }));
  return NAMES.every(
    (name) => ratio(name, 'first') <= FIRST_LOAD_TARGET && ratio(name, 'cached') <= CACHED_LOAD_TARGET,
  );
}

async function compareMemory(small: ModelFile, large: ModelFile): Promise<boolean> {
  const peaks = {} as Record<Contender, [number, number]>;
  for (const name of NAMES) peaks[name] = [await downloadMemory(name, small), await downloadMemory(name, large)];

  const slope = (name: Contender): number => (peaks[name][1] - peaks[name][0]) / (large.size - small.size);
  console.log(
    `Peak growth of the browser's resident memory in a download. Target: a slope under ${MEMORY_SLOPE_TARGET}.`,
  );
  printTable((name) => ({
    [`${megabytes(small.size)} MB file, MB`]: megabytes(peaks[name][0]),
    [`${megabytes(large.size)} MB file, MB`]: megabytes(peaks[name][1]),
    slope: round(slope(name)),
  }));
  return NAMES.every((name) => name === 'wllama' || slope(name) < MEMORY_SLOPE_TARGET);
}

function downloadMemory(name: Contender, model: ModelFile): Promise<number> {
  const measure = (page: Page, site: Site): Promise<number> => {
    const browser = page.context().browser();
    if (!browser) throw new Error('Playwright does not give the browser of this page.');
    return peakGrowth(browser, () => call(page, site, 'download', name, model));
  };
  return withPage(measure, { isolated: false });
}

/** Calls a function of the page's module, in a new document, so that no earlier model is still running. */
async function call(
  page: Page,
  site: Site,
  action: keyof typeof InPage,
  name: Contender,
  model: { path: string; sha256?: string },
): Promise<unknown> {
  const { library, hashed } = CONTENDERS[name];
  const load = { library, url: site.fileUrl(model.path), sha256: hashed ? model.sha256 : undefined };
  const moduleUrl = await site.moduleUrl(join(import.meta.dirname, 'load/page.ts'));
  await page.reload();
  // The last document's workers take a moment to end, and to give their memory back.
  await page.waitForTimeout(SETTLE_MS);
  return page.evaluate(
    async ([moduleUrl, action, load, wasmUrl]) => ((await import(moduleUrl)) as typeof InPage)[action](load, wasmUrl),
    [moduleUrl, action, load, site.fileUrl(STOCK_WASM)] as const,
  );
}

async function describe(path: string): Promise<ModelFile> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return { path, size: statSync(path).size, sha256: hash.digest('hex') };
}

function printTable(row: (name: Contender) => Record<string, number>): void {
  console.table(Object.fromEntries(NAMES.map((name) => [name, row(name)])));
}

function megabytes(bytes: number): number {
  return Math.round(bytes / 1e6);
}
