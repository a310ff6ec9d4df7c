// First and cached loads of a model of over 600 MB against stock wllama's, and the memory that a download takes.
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
import { peakGrowth } from './load/memory.js';
import type * as InPage from './load/page.js';
import { median } from './statistics.js';

const FIRST_LOAD_TARGET = 1.25;
const CACHED_LOAD_TARGET = 1.1;
/** Extra memory for each extra byte of the file. A download held in memory would score 1. */
const MEMORY_SLOPE_TARGET = 0.1;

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
    // Tries the benchmark out on files of a few megabytes. Its figures mean nothing.
    tiny: { type: 'boolean', default: false },
  },
});
if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error(`--rounds takes a count, not ${values.rounds}.`);

// Qwen3-0.6B's vocabulary, layer count and KV cache. The larger file has about its size too.
const modelOfWidth = (embedding: number): Promise<string> =>
  randomModel(values.tiny ? { vocabulary: 'sentencepiece', embedding: embedding / 4 } : { kv: 'realistic', embedding });
const large = await describe(await modelOfWidth(448));
const small = await describe(await modelOfWidth(160));
await buildLibrary();
const met = [await compareTimes(large, Number(values.rounds)), await compareMemory(small, large)];
if (met.includes(false)) process.exitCode = 1;

async function compareTimes(model: ModelFile, rounds: number): Promise<boolean> {
  const samples: { name: Contender; first: number; cached: number }[] = [];
  await withPage(
    async (page, site) => {
      // The contenders take turns, so that other work on the machine slows them alike. Round 0 warms the caches.
      for (let round = 0; round <= rounds; round++) {
        for (const name of NAMES) {
          await call(page, site, 'clearStorage', name, model);
          const first = Number(await call(page, site, 'timeLoad', name, model));
          const cached = Number(await call(page, site, 'timeLoad', name, model));
          if (round > 0) samples.push({ name, first, cached });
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
    'first, ×': Number(ratio(name, 'first').toFixed(2)),
    'cached, ms': Math.round(time(name, 'cached')),
    'cached, ×': Number(ratio(name, 'cached').toFixed(2)),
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
    slope: Number(slope(name).toFixed(2)),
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
  model: ModelFile,
): Promise<unknown> {
  const { library, hashed } = CONTENDERS[name];
  const load = { library, url: site.fileUrl(model.path), sha256: hashed ? model.sha256 : undefined };
  const moduleUrl = await site.moduleUrl(join(import.meta.dirname, 'load/page.ts'));
  await page.reload();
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
