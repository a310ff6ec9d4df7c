// The mask against web-xgrammar, in Node and in Chromium, and against native llguidance, on the corpus's tool schemas.
import { Session } from 'node:inspector/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { withPage } from '../e2e/support/with-page.js';
import buildLibrary from '../scripts/build-library.js';
import { corpusPath, NO_CORPUS } from '../scripts/corpus.js';
import { DIST } from '../scripts/paths.js';
import type * as Core from '../src/core.js';
import { qwenTokens, qwenVocabulary } from '../src/mask/testing/vocabularies.js';
import { prepareSteps, type Timings, timeToolmask, timeXGrammar } from './mask/measure.js';
import { requireXGrammar, timeLlguidance, XGRAMMAR_SCRIPT } from './mask/peers.js';
import { measureGrowth } from './mask/scaling.js';
import { readWork } from './mask/work.js';
import { mean, percentile, round } from './statistics.js';

const corpus = corpusPath('schemas/schemas.jsonl');
if (!corpus) throw new Error(NO_CORPUS);
await buildLibrary();
const core: typeof Core = await import(pathToFileURL(join(DIST, 'core.js')).href);
const work = readWork(corpus);

function check(name: string, value: number, limit: number, kind: 'target' | 'goal' = 'target'): void {
  console.log(`${name}: ${value.toFixed(3)} (${kind}: at most ${limit}) ${value <= limit ? 'met' : 'MISSED'}`);
  if (!(value <= limit) && kind === 'target') process.exitCode = 1;
}

/** Only the cases that both engines take are compared. */
function compare(title: string, ours: Timings, peer: Timings): Record<'setUp' | 'first' | 'mean' | 'p99', number> {
  const [a, b] = [ours, peer].map(({ setUps, cases }) => {
    const common = cases.flatMap((timings, index) =>
      timings && ours.cases[index] && peer.cases[index] ? [timings] : [],
    );
    const masks = common.flatMap((timings) => timings.masks);
    return {
      taken: cases.filter(Boolean).length,
      firstSetUp: setUps[0],
      setUp: percentile(setUps, 0.5),
      first: percentile(
        common.map(({ first }) => first),
        0.5,
      ),
      mean: mean(masks),
      p99: percentile(masks, 0.99),
    };
  });
  const row = ({ taken, firstSetUp, setUp, first, mean, p99 }: typeof a): object => ({
    'schemas taken': taken,
    'first set-up, ms': Math.round(firstSetUp / 1000),
    'median set-up, ms': Math.round(setUp / 1000),
    'first mask, median µs': Math.round(first),
    'mask, mean µs': round(mean),
    'mask, p99 µs': Number(p99.toFixed(1)),
  });
  console.log(`\n${title}`);
  console.table({ toolmask: row(a), peer: row(b) });
  return { setUp: a.setUp / b.setUp, first: a.first / b.first, mean: a.mean / b.mean, p99: a.p99 / b.p99 };
}

function checkAgainstXGrammar(where: string, ours: Timings, peer: Timings): void {
  const ratios = compare(`Against web-xgrammar, in ${where}`, ours, peer);
  check('Schema to first mask', ratios.first, 1 / 50);
  check('Mean mask', ratios.mean, 0.5);
  check('Mean mask', ratios.mean, 0.1, 'goal');
  check('99th percentile', ratios.p99, 1);
  check('Vocabulary set-up', ratios.setUp, 1);
}

interface HeapNode {
  callFrame: { functionName: string };
  selfSize: number;
  children: HeapNode[];
}

/** Samples the heap at nearly every allocation, garbage included, and counts what was allocated under `takeUpdates`. */
async function checkAllocation(
  send: (method: string, parameters?: object) => Promise<unknown>,
  takeUpdates: () => number | Promise<number>,
): Promise<void> {
  await send('HeapProfiler.startSampling', {
    samplingInterval: 16,
    includeObjectsCollectedByMajorGC: true,
    includeObjectsCollectedByMinorGC: true,
  });
  const steps = await takeUpdates();
  const { profile } = (await send('HeapProfiler.stopSampling')) as { profile: { head: HeapNode } };
  const total = ({ callFrame, selfSize, children }: HeapNode, counts: boolean): number => {
    const inside = counts || callFrame.functionName === 'takeUpdates';
    return children.reduce((sum, child) => sum + total(child, inside), inside ? selfSize : 0);
  };
  check(`Bytes allocated a step, over ${steps} steps`, total(profile.head, false) / steps, 0.5);
}

const inNode = timeToolmask(core, work);
checkAgainstXGrammar('Node', inNode, await timeXGrammar(requireXGrammar(), work));
const session = new Session();
session.connect();
await checkAllocation((method, parameters) => session.post(method, parameters), prepareSteps(core, work));
session.disconnect();

check('Mean mask', compare('Against native llguidance', inNode, timeLlguidance(work)).mean, 0.25, 'goal');

await withPage(async (page, site) => {
  await page.addScriptTag({ path: XGRAMMAR_SCRIPT });
  const url = await site.moduleUrl(join(import.meta.dirname, 'mask/measure.ts'));
  await page.evaluate(`import('${url}').then((module) => { globalThis.measure = module; })`);
  await page.evaluate((text) => Reflect.set(globalThis, 'work', JSON.parse(text)), JSON.stringify(work));
  const ours: Timings = await page.evaluate('measure.timeToolmask(core, work)');
  checkAgainstXGrammar('Chromium', ours, await page.evaluate('measure.timeXGrammar(xgrammar, work)'));
  await page.evaluate('void (globalThis.takeUpdates = measure.prepareSteps(core, work))');
  const devTools = await page.context().newCDPSession(page);
  await checkAllocation(
    (method, parameters) => devTools.send(method as 'HeapProfiler.startSampling', parameters),
    () => page.evaluate<number>('takeUpdates()'),
  );
});

console.log('\nWith ten times as many');
const { tokens, special, end } = qwenTokens();
for (const { name, time, memory } of measureGrowth(
  core,
  core.createVocabulary({ tokens, special, end }),
  qwenVocabulary().encode,
)) {
  check(`Time, ${name}`, time, 12);
  check(`Memory, ${name}`, memory, 12);
}
