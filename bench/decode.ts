// What the mask costs a decoding step, what drafts cost free prose, and how soon an abort frees the engine.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { stockUrls } from '../e2e/engine/stock-urls.js';
import { withPage } from '../e2e/support/with-page.js';
import buildLibrary from '../scripts/build-library.js';
import { MODEL_NAMES, realModel } from '../scripts/models/index.js';
import type * as InPage from './decode/page.js';
import { mean, median, round, standardError } from './statistics.js';

const STEP_TARGET = 1.05;
const PROSE_TARGET = 1.03;
const ABORT_TARGET_MS = 500;
/** What browsers call a long task. */
const STALL_TARGET_MS = 50;
const PROSE_REQUESTS = ['Why is the sky blue?', 'Tell a story about a lighthouse.', 'How do I make bread?'];
const STEP_CONTENDERS: InPage.StepContender[] = [
  'toolmask, mask off',
  'toolmask, mask on',
  'wllama',
  'wllama, response_format',
];

const { values } = parseArgs({
  options: {
    rounds: { type: 'string', default: '4' },
    model: { type: 'string', default: 'Granite-4.0-350M' },
    'one-thread': { type: 'boolean', default: false },
  },
});
const model = MODEL_NAMES.find((name) => name === values.model);
if (!model) throw new Error(`--model takes one of ${MODEL_NAMES.join(', ')}.`);
if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error(`--rounds takes a count, not ${values.rounds}.`);
const rounds = Number(values.rounds);

type Page = typeof InPage;
type Call = <Name extends 'load' | 'timeSteps' | 'timeProse' | 'timeAbort'>(
  name: Name,
  ...values: Parameters<Page[Name]>
) => Promise<Awaited<ReturnType<Page[Name]>>>;

await buildLibrary();
const modelPath = await realModel(model);
const met = await withPage(
  async (page, site) => {
    const url = await site.moduleUrl(join(import.meta.dirname, 'decode/page.ts'));
    const call: Call = (name, ...values) =>
      page.evaluate(async ([url, name, values]) => (await import(url))[name](...values), [
        url,
        name,
        values as unknown[],
      ] as const);
    const { device, threads } = await call('load', site.fileUrl(modelPath), (await stockUrls(site)).wasm);
    console.log(`${model} Q8_0 on ${device}, threads: ${threads}. The engines take turns, ${rounds} times.`);
    return [await compareSteps(call), await compareProse(call), await checkAbort(call)];
  },
  { isolated: !values['one-thread'] },
);
if (met.includes(false)) process.exitCode = 1;

async function compareSteps(call: Call): Promise<boolean> {
  const samples = STEP_CONTENDERS.map((contender) => ({ contender, steps: [] as number[], stall: 0 }));
  // The page's code is cold for its first request, which would count against whichever engine went first.
  const first = await call('timeSteps', 'toolmask, mask on');
  console.log(`The first request stalls the page for ${Math.round(first.stall)} ms.`);
  for (let round = 0; round < rounds; round++) {
    for (const sample of samples) {
      const { steps, stall } = await call('timeSteps', sample.contender);
      sample.steps.push(...steps);
      sample.stall = Math.max(sample.stall, stall);
    }
  }
  const [free, masked] = samples;
  const ratio = ({ steps }: typeof free): number => median(steps) / median(free.steps);
  console.log(`A decoding step. Targets: mask on within ${STEP_TARGET}× of off, no stall over ${STALL_TARGET_MS} ms.`);
  console.table(
    samples.map((sample) => ({
      engine: sample.contender,
      steps: sample.steps.length,
      'median, ms': round(median(sample.steps)),
      '×': round(ratio(sample)),
      "page's longest stall, ms": round(sample.stall),
    })),
  );
  return ratio(masked) <= STEP_TARGET && Math.max(free.stall, masked.stall) <= STALL_TARGET_MS;
}

async function compareProse(call: Call): Promise<boolean> {
  const ratios: number[] = [];
  for (let round = 0; round < rounds; round++) {
    for (const request of PROSE_REQUESTS) {
      // Each goes first in every other round.
      const order = round % 2 === 0 ? [true, false] : [false, true];
      const times = new Map<boolean, number>();
      for (const drafts of order) times.set(drafts, await call('timeProse', request, round, drafts));
      ratios.push((times.get(true) as number) / (times.get(false) as number));
    }
  }
  const error = round(standardError(ratios));
  console.log(`With drafts, prose takes ${round(mean(ratios))} ± ${error} times as long. Target: ${PROSE_TARGET}.`);
  return mean(ratios) <= PROSE_TARGET;
}

async function checkAbort(call: Call): Promise<boolean> {
  const times: number[] = [];
  while (times.length < 2 * rounds) times.push(await call('timeAbort', 200 + 70 * times.length));
  const longest = Math.round(Math.max(...times));
  console.log(`An abort in a long prompt frees the engine within ${longest} ms. Target: ${ABORT_TARGET_MS}.`);
  return longest <= ABORT_TARGET_MS;
}
