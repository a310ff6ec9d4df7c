// How fast the CPU path reads and writes, against stock wllama and an earlier release, and whether its results are as good.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { onBareEngine } from '../e2e/support/bare-engine.js';
import { withPage } from '../e2e/support/with-page.js';
import buildLibrary from '../scripts/build-library.js';
import { corpusPath, NO_CORPUS } from '../scripts/corpus.js';
import { quantisedModel } from '../scripts/models/quantise.js';
import { DIST } from '../scripts/paths.js';
import { readCases } from './calls/cases.js';
import { drawChart } from './engine/chart.js';
import { contest, SETUPS } from './engine/contenders.js';
import type { StepTimes } from './engine/jobs.js';
import { mean, round, standardError } from './statistics.js';

/** How many times as fast as stock wllama each must be. */
const SPEED_TARGETS: Record<string, { reading: number; writing: number }> = {
  Q4_K_M: { reading: 3.5, writing: 2 },
  Q8_0: { reading: 6, writing: 3 },
  Q4_0: { reading: 6, writing: 3 },
};
const TARGETS = { lateStep: 2, batchOf8: 3, memory: 1.1, perplexity: 0.005 };
const EVERY_KERNEL = ['Q8_0', 'Q4_0', 'Q5_0', 'Q4_K_M', 'Q5_K_M', 'Q6_K', 'F16'];
const PARTS = { speed, steps, setups, perplexity };

const { values } = parseArgs({
  options: {
    only: { type: 'string', multiple: true, default: Object.keys(PARTS) },
    weights: { type: 'string', multiple: true },
    baseline: { type: 'string' },
    chart: { type: 'string' },
    tokens: { type: 'string', default: '1024' },
    threads: { type: 'string', default: '2' },
  },
});
const granite = (weights: string): Promise<string> => quantisedModel('Granite-4.0-350M', weights);
const usualWeights = values.weights ?? Object.keys(SPEED_TARGETS);

await buildLibrary();
for (const name of values.only) {
  if (!Object.hasOwn(PARTS, name)) throw new Error(`--only takes one of ${Object.keys(PARTS).join(', ')}.`);
  if (!(await PARTS[name as keyof typeof PARTS]())) process.exitCode = 1;
}

async function speed(): Promise<boolean> {
  const results = [];
  for (const weights of usualWeights) {
    const common = { setup: 'two threads', model: await granite(weights) } as const;
    const stock = await contest({ ...common, rounds: 1 });
    results.push({ weights, stock, ours: await contest({ ...common, library: DIST, rounds: 5 }) });
  }
  console.log('Tokens a second on two threads, with a prompt of about 200 tokens.');
  const rows = results.flatMap(({ weights, ours, stock }) =>
    (['reading', 'writing'] as const).map((work) => ({
      weights,
      work,
      toolmask: round(ours[work]),
      wllama: round(stock[work]),
      '×': round(ours[work] / stock[work]),
      target: SPEED_TARGETS[weights]?.[work] ?? 1,
    })),
  );
  console.table(rows);
  if (values.chart) await writeFile(values.chart, drawChart(rows));
  return rows.every((row) => row['×'] >= row.target);
}

async function steps(): Promise<boolean> {
  const rows = [];
  for (const weights of usualWeights) {
    const { early, batchOf8, late } = await runJob<StepTimes>('timeSteps', weights);
    rows.push({
      weights,
      'a step, ms': round(early),
      'after 2,000, ×': round(late / early),
      'a batch of 8, ×': round(batchOf8 / early),
    });
  }
  console.log(`Against a step after 30 tokens. Targets: ${TARGETS.lateStep}× and ${TARGETS.batchOf8}×.`);
  console.table(rows);
  return rows.every((row) => row['after 2,000, ×'] <= TARGETS.lateStep && row['a batch of 8, ×'] <= TARGETS.batchOf8);
}

async function setups(): Promise<boolean> {
  let met = true;
  const rows = [];
  for (const weights of values.weights ?? ['Q4_K_M']) {
    for (const setup of SETUPS) {
      const common = { setup, model: await granite(weights), measuresMemory: setup === 'two threads' };
      const ours = await contest({ ...common, library: DIST, rounds: 3 });
      const before = values.baseline ? await contest({ ...common, library: values.baseline, rounds: 1 }) : undefined;
      const ratio = (key: keyof typeof ours) => before?.[key] && ours[key] && round(ours[key] / before[key]);
      const [reading, writing, memory] = [ratio('reading'), ratio('writing'), ratio('memory')];
      met &&= (reading ?? 1) >= 1 && (writing ?? 1) >= 1 && (memory ?? 1) <= TARGETS.memory;
      const ratios = before && { 'reading, ×': reading, 'writing, ×': writing, 'memory, ×': memory };
      rows.push({ weights, setup, reading: round(ours.reading), writing: round(ours.writing), ...ratios });
    }
  }
  console.log(
    `Tokens a second, and ratios to --baseline. Targets: none slower, and peak memory within ${TARGETS.memory}×.`,
  );
  console.table(rows);
  return met;
}

async function perplexity(): Promise<boolean> {
  const casesPath = corpusPath('bfcl/cases.jsonl');
  if (!casesPath) throw new Error(`${NO_CORPUS}.`);
  const text = readCases(casesPath)
    .map(({ question }) => question)
    .join('\n');
  console.log(`Perplexity over ${values.tokens} tokens. Target: at most ${100 * TARGETS.perplexity}% above stock's.`);
  let met = true;
  for (const weights of values.weights ?? EVERY_KERNEL) {
    const [ours, stock] = await runJob<number[][]>('surprises', weights, text, Number(values.tokens));
    const gaps = ours.map((surprise, index) => surprise - stock[index]);
    const [mine, theirs] = [ours, stock].map((side) => Math.exp(mean(side)).toFixed(3));
    const gap = `${round(100 * Math.expm1(mean(gaps)))}% ± ${round(100 * standardError(gaps))}`;
    console.log(`${weights}: toolmask ${mine}, stock ${theirs}, a difference of ${gap}`);
    met &&= Math.expm1(mean(gaps)) <= TARGETS.perplexity;
  }
  return met;
}

async function runJob<Result>(name: string, weights: string, ...rest: unknown[]): Promise<Result> {
  const model = await granite(weights);
  const engine = { build: 'default', wasmUrl: '/lib/wllama.wasm', threads: Number(values.threads) } as const;
  return withPage((page, site) =>
    onBareEngine({ page, site }, engine, [
      join(import.meta.dirname, 'engine/jobs.ts'),
      name,
      site.fileUrl(model),
      ...rest,
    ]),
  );
}
