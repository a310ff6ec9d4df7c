// Seeded properties of the kernels. Each compares them with llama.cpp's own code, and with themselves in other batches.
import fc from 'fast-check';
import { Shortlist } from '../../worker/kernels/shortlist.js';
import {
  drawAttention,
  drawDeltaNet,
  drawMultiplication,
  drawOutputLayer,
  drawRows,
  ROW_OPERATIONS,
  range,
  TYPES,
} from './draws.js';
import { createGraphs } from './graph.js';

const BATCHES = range(17).map((index) => index + 1);
/** Takes inputs far past the largest half-precision float. A power of two changes no digit of a result. */
const LOUD = 2 ** 30;

/** Tensors are too large for fast-check to draw value by value. */
const noise = fc.integer({ min: 1, max: 2 ** 30 }).map((seed) => ({ seed }));
const between = (min, max) => fc.integer({ min, max });

function expectClose(ours, theirs, toleranceAt) {
  const at = ours.findIndex((value, index) => !(Math.abs(value - theirs[index]) <= toleranceAt(index)));
  if (at >= 0) throw new Error(`Result ${at} is ${ours[at]}, and not within ${toleranceAt(at)} of ${theirs[at]}.`);
}

const MULTIPLICATION = {
  rows: fc.oneof(between(1, 70), between(380, 400)),
  blocks: between(4, 30),
  extreme: fc.boolean(),
  exact: fc.boolean(),
  source: noise,
};
const MIXTURES = fc.record({
  ...MULTIPLICATION,
  type: fc.constantFrom(...Object.keys(TYPES)),
  rows: between(1, 70),
  mixture: fc.record({ experts: between(1, 9), visits: between(1, 4), sharesInputs: fc.boolean() }),
});
const ATTENTIONS = fc.record({
  keyHeads: between(1, 3),
  group: fc.constantFrom(1, 2, 3, 4, 7),
  past: between(0, 150),
  isPadded: fc.boolean(),
  window: fc.option(between(1, 70), { freq: 2 }),
  cap: fc.constantFrom(0, 0, 5),
  sharpness: fc.constantFrom(0.01, 4, 300),
  loudness: fc.constantFrom(1e-2, 1, 200),
  source: noise,
});
const DELTA_NETS = fc.record({
  size: fc.constantFrom(4, 20, 128),
  keyHeads: between(1, 2),
  group: between(1, 3),
  statesKept: between(1, 4),
  source: noise,
});
const ROWS = fc.record({ quarters: between(1, 80), scale: fc.constantFrom(1e-20, 5, 200, 1e30), source: noise });

const KERNELS = [
  ...Object.keys(TYPES).map((name) => [
    name,
    fc.record({ ...MULTIPLICATION, type: fc.constant(name) }),
    drawMultiplication,
  ]),
  ['experts', MIXTURES, drawMultiplication],
  ...[32, 64, 80, 128, 256].map((size) => [`heads of ${size}`, ATTENTIONS, drawAttention.bind(null, size)]),
  ...Object.entries(ROW_OPERATIONS).map(([name, operation]) => [name, ROWS, drawRows.bind(null, operation)]),
  ['delta net', DELTA_NETS, drawDeltaNet],
];

/** Gives the kernels whose bits differed from llama.cpp's at least once, which shows that they ran. */
export async function checkKernels(runtime): Promise<string[]> {
  const compute = createGraphs(runtime);
  const ran = new Set<string>();
  for (const [name, shapes, draw] of KERNELS) {
    for (const tokens of BATCHES) {
      const property = fc.asyncProperty(
        shapes,
        between(1, runtime.threads),
        fc.nat(tokens - 1),
        async (shape, threads, token) => {
          const { graphOf, width, toleranceAt, isLinear } = draw(tokens, shape);
          const ours = await compute(graphOf(0, tokens), tokens * width, { useKernels: true, threads });
          const theirs = await compute(graphOf(0, tokens), tokens * width, { useKernels: false, threads: 1 });
          expectClose(ours, theirs, toleranceAt);
          if (ours.some((value, index) => value !== theirs[index])) ran.add(name);
          // Drafts and the prompt cache rely on this: a token gets the very same bits alone, on one thread.
          const alone = await compute(graphOf(token, 1), width, { useKernels: true, threads: 1 });
          expectClose(alone, ours.subarray(token * width), () => 0);
          if (!isLinear) return;
          const loud = await compute(graphOf(token, 1, LOUD), width, { useKernels: true, threads: 1 });
          expectClose(
            loud,
            alone.map((value) => value * LOUD),
            () => 0,
          );
        },
      );
      await fc.assert(property, { seed: tokens, numRuns: 2, endOnFailure: true, unbiased: true }).catch((error) => {
        throw new Error(`${name}, in a batch of ${tokens}: ${error.cause}\n${error.message}`);
      });
    }
  }
  await checkShortlists(runtime, compute);
  return [...ran];
}

/** A shortlist is short and has the best logit, and all that are above its ceiling have the very bits of a whole pass. */
async function checkShortlists(runtime, compute) {
  const rows = 16_384;
  const quantised = Object.keys(TYPES).filter((name) => !name.endsWith('F16'));
  for (const [index, type] of quantised.entries()) {
    const graphs = drawOutputLayer(rows, { type, blocks: 4 + (index % 6), source: { seed: index + 1 } });
    const shortlist = new Shortlist(runtime.heap, rows);
    const options = { useKernels: true, threads: 1 + (index % runtime.threads) };
    const run = (graph, isWanted) => shortlist.during(isWanted, () => compute(graph, rows, options));
    await run(graphs[0], true);
    for (const graph of graphs) {
      const exact = await run(graph, false);
      const logits = await run(graph, true);
      const ceiling = shortlist.takeCeiling(logits);
      const listed = logits.filter((logit, row) => logit === exact[row]);
      if (!(Math.max(...listed) > ceiling) || listed.length > rows / 8)
        throw new Error(`${type}: the shortlist has ${listed.length} rows, and its ceiling is ${ceiling}.`);
      const above = (values) => values.map((logit) => Math.max(logit, ceiling));
      expectClose(above(logits), above(exact), () => 0);
    }
  }
}
