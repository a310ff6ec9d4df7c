// How fast the CPU path reads and writes, against two peers and an earlier release, and whether its results are as good.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { onBareEngine } from '../e2e/support/bare-engine.js';
import { withPage } from '../e2e/support/with-page.js';
import buildLibrary from '../scripts/build-library.js';
import { corpusPath, NO_CORPUS } from '../scripts/corpus.js';
import { quantisedModel } from '../scripts/models/quantise.js';
import { DIST } from '../scripts/paths.js';
import { readCases } from './calls/cases.js';
import { type Peer, SETUPS, timeExchanges, timeSpeeds } from './engine/contenders.js';
import type { StepTimes } from './engine/jobs.js';
import { mean, round, standardError } from './statistics.js';

/** How many times as fast as stock wllama each must be. */
const SPEED_TARGETS: Record<string, { reading: number; writing: number }> = {
  Q4_K_M: { reading: 3.5, writing: 2 },
  Q8_0: { reading: 6, writing: 3 },
  Q4_0: { reading: 6, writing: 3 },
  Q5_1: { reading: 5, writing: 2.5 },
  IQ4_XS: { reading: 5, writing: 2.5 },
  Q3_K_M: { reading: 5, writing: 2.5 },
};
/** How many times as fast as release 2.0. */
const RELEASE_TARGETS = { reading: 1.1, writing: 1.3 };
const TARGETS = { lateStep: 2, batchOf8: 3, memory: 1.1, perplexity: 0.005, exchange: 6 };
const EVERY_KERNEL = [
  ...['Q8_0', 'Q4_0', 'Q4_1', 'Q5_0', 'Q5_1', 'IQ4_NL', 'IQ4_XS'],
  ...['Q2_K', 'Q3_K_M', 'Q4_K_M', 'Q5_K_M', 'Q6_K', 'F16', 'BF16'],
];
const PARTS = { speed, release, exchange, steps, setups, perplexity };

const { values } = parseArgs({
  options: {
    only: { type: 'string', multiple: true, default: Object.keys(PARTS) },
    weights: { type: 'string', multiple: true },
    peer: { type: 'string', multiple: true, default: ['wllama', 'llama.node'] },
    baseline: { type: 'string' },
    tokens: { type: 'string', default: '1024' },
    threads: { type: 'string', default: '2' },
  },
});
const granite = (weights: string): Promise<string> => quantisedModel('Granite-4.0-350M', weights);
const usualWeights = values.weights ?? ['Q4_K_M', 'Q8_0'];
const OURS = { library: DIST };
const baseline = values.baseline ? [{ library: values.baseline }] : [];
const WORKS = ['reading', 'writing'] as const;

await buildLibrary();
for (const name of values.only) {
  if (!Object.hasOwn(PARTS, name)) throw new Error(`--only takes one of ${Object.keys(PARTS).join(', ')}.`);
  if (!(await PARTS[name as keyof typeof PARTS]())) process.exitCode = 1;
}

async function speed(): Promise<boolean> {
  const peers = values.peer as Peer[];
  const rows = [];
  for (const weights of values.weights ?? Object.keys(SPEED_TARGETS)) {
    const [ours, ...others] = await timeSpeeds({ entrants: [OURS, ...peers], model: await granite(weights) });
    for (const [index, peer] of peers.entries()) {
      for (const work of WORKS) {
        const [toolmask, theirs] = [ours[work], others[index][work]];
        const target = (peer === 'wllama' && SPEED_TARGETS[weights]?.[work]) || 1;
        rows.push({
          weights,
          work,
          toolmask: round(toolmask),
          peer,
          theirs: round(theirs),
          '×': round(toolmask / theirs),
          target,
        });
      }
    }
  }
  console.log('Tokens a second on two threads, with a prompt of about 200 tokens.');
  console.table(rows);
  return rows.every((row) => row['×'] >= row.target);
}

async function release(): Promise<boolean> {
  if (!values.baseline) {
    console.log('The comparison with release 2.0 is left out, since no --baseline names its dist folder.');
    return true;
  }
  const rows = [];
  for (const weights of usualWeights) {
    const [ours, before] = await timeSpeeds({ entrants: [OURS, ...baseline], model: await granite(weights) });
    for (const work of WORKS) {
      const speeds = { toolmask: round(ours[work]), baseline: round(before[work]) };
      rows.push({ weights, work, ...speeds, '×': round(ours[work] / before[work]), target: RELEASE_TARGETS[work] });
    }
  }
  console.log('Tokens a second on two threads, against --baseline.');
  console.table(rows);
  return rows.every((row) => row['×'] >= row.target);
}

async function exchange(): Promise<boolean> {
  const results = await timeExchanges({ entrants: [OURS, 'wllama', ...baseline], model: await granite('Q4_K_M') });
  const times = results.map((exchanges) => mean(exchanges.map(({ milliseconds }) => milliseconds)));
  console.log(
    `A message, its call, the result and the reply, with a warm cache. Target: ${TARGETS.exchange}× stock wllama.`,
  );
  console.table(
    results.map(([{ reply }], index) => ({
      engine: ['toolmask', 'wllama', 'baseline'][index],
      ms: Math.round(times[index]),
      "× toolmask's": round(times[index] / times[0]),
      'first reply': reply,
    })),
  );
  return times[1] / times[0] >= TARGETS.exchange;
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
      const contest = { setup, model: await granite(weights), measuresMemory: setup === 'two threads' };
      const [ours, before] = await timeSpeeds({ ...contest, entrants: [OURS, ...baseline] });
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
