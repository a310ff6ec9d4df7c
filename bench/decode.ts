// What the mask costs a decoding step, and what forcing saves a whole call, against stock wllama on a real model.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { stockUrls } from '../e2e/engine/stock-urls.js';
import { withPage } from '../e2e/support/with-page.js';
import buildLibrary from '../scripts/build-library.js';
import { MODEL_NAMES, realModel } from '../scripts/models/index.js';
import { measureStepCosts } from './decode/allocation.js';
import type * as InPage from './decode/page.js';
import { median, round, sum } from './statistics.js';

const STEP_TARGET = 1.05;
const PICK_TARGET_MS = 0.5;
const CALL_TARGET = 1.2;
/** What browsers call a long task. */
const STALL_TARGET_MS = 50;
const QUESTIONS = ['How warm is it in Zagreb, in celsius?', 'Book a table for 4 at Luigi.', 'Weather in Oslo?'];
const STEP_CONTENDERS: InPage.StepContender[] = [
  'toolmask, mask off',
  'toolmask, mask on',
  'wllama',
  'wllama, response_format',
];

const { values } = parseArgs({
  options: {
    rounds: { type: 'string', default: '4' },
    model: { type: 'string', default: 'SmolLM2-135M' },
    'one-thread': { type: 'boolean', default: false },
  },
});
const model = MODEL_NAMES.find((name) => name === values.model);
if (!model) throw new Error(`--model takes one of ${MODEL_NAMES.join(', ')}.`);
if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error(`--rounds takes a count, not ${values.rounds}.`);
const rounds = Number(values.rounds);

type Page = typeof InPage;
type Call = <Name extends 'load' | 'timeSteps' | 'timeCall'>(
  name: Name,
  ...values: Parameters<Page[Name]>
) => Promise<Awaited<ReturnType<Page[Name]>>>;

await buildLibrary();
const modelPath = await realModel(model);
const met = [await checkSampler()];
await withPage(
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
    met.push(await compareSteps(call), await compareCalls(call));
  },
  { isolated: !values['one-thread'] },
);
if (met.includes(false)) process.exitCode = 1;

async function checkSampler(): Promise<boolean> {
  const { pick, wholeMask, control, pickMilliseconds } = await measureStepCosts();
  console.log('Bytes that a step allocates in the mask and the sampler, after warm-up. Target: 0.');
  const row = (bytes: number[]) => ({ steps: bytes.length, mean: round(sum(bytes) / bytes.length) });
  console.table({ 'one pick': row(pick), 'the whole mask': row(wholeMask), 'control: one small object': row(control) });
  const pickTime = median(pickMilliseconds);
  console.log(`A pick among 151,936 tokens takes ${round(pickTime)} ms. Target: ${PICK_TARGET_MS}.`);
  const allocatesNothing = [pick, wholeMask].every((bytes) => bytes.length > 0 && sum(bytes) <= 0);
  return allocatesNothing && median(control) > 0 && pickTime <= PICK_TARGET_MS;
}

async function compareSteps(call: Call): Promise<boolean> {
  const samples = STEP_CONTENDERS.map((contender) => ({ contender, steps: [] as number[], stall: 0 }));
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
  return ratio(masked) <= STEP_TARGET && masked.stall <= STALL_TARGET_MS;
}

async function compareCalls(call: Call): Promise<boolean> {
  const rows = [];
  for (const question of QUESTIONS) {
    const runs: Awaited<ReturnType<Page['timeCall']>>[] = [];
    for (let round = 0; round < rounds; round++) runs.push(await call('timeCall', question));
    const [{ toolmask, wllama }] = runs;
    console.log(
      `${question}\n  toolmask: ${JSON.stringify(toolmask.text)}\n  wllama:   ${JSON.stringify(wllama.text)}`,
    );
    rows.push({
      'wllama, tokens': wllama.tokens,
      'wllama, ms': Math.round(median(runs.map((run) => run.wllama.milliseconds))),
      'toolmask, tokens': toolmask.tokens,
      forced: toolmask.forced,
      'toolmask, ms': Math.round(median(runs.map((run) => run.toolmask.milliseconds))),
    });
  }
  const speedUp = sum(rows.map((row) => row['wllama, ms'])) / sum(rows.map((row) => row['toolmask, ms']));
  console.table(rows);
  console.log(`Whole calls take 1/${round(speedUp)} of stock wllama's decoding time. Target: 1/${CALL_TARGET}.`);
  return speedUp >= CALL_TARGET;
}
