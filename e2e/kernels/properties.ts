// Seeded properties of the kernels. Each compares them with llama.cpp's own code, and with themselves in other batches.
import fc from 'fast-check';
import { createGraphs, F16, F32 } from './graph.js';

/** Each type's id, the values and bytes of a block, where its half-precision scales lie, and its largest multiple of them. */
const TYPES = {
  Q8_0: { id: 8, values: 32, bytes: 34, scales: [0], reach: 128 },
  Q4_0: { id: 2, values: 32, bytes: 18, scales: [0], reach: 8 },
  Q5_0: { id: 6, values: 32, bytes: 22, scales: [0], reach: 16 },
  Q4_K: { id: 12, values: 256, bytes: 144, scales: [0, 2], reach: 63 * 15 },
  Q5_K: { id: 13, values: 256, bytes: 176, scales: [0, 2], reach: 63 * 31 },
  Q6_K: { id: 14, values: 256, bytes: 210, scales: [208], reach: 128 * 32 },
  F16: { id: F16, values: 32, bytes: 64, scales: Array.from({ length: 32 }, (_, index) => 2 * index), reach: 1 },
};
const BATCHES = Array.from({ length: 17 }, (_, index) => index + 1);
const SWIGLU = 2;

/** Tensors are too large for fast-check to draw value by value. */
const noise = fc.integer({ min: 1, max: 2 ** 30 }).map((seed) => ({ seed }));
function uniform({ seed }) {
  return () => {
    seed = (seed * 48271) % 2147483647;
    return (2 * seed) / 2147483647 - 1;
  };
}
const between = (min, max) => fc.integer({ min, max });

function expectClose(ours, theirs, toleranceAt) {
  const at = ours.findIndex((value, index) => !(Math.abs(value - theirs[index]) <= toleranceAt(index)));
  if (at >= 0) throw new Error(`Result ${at} is ${ours[at]}, and not within ${toleranceAt(at)} of ${theirs[at]}.`);
}

function drawMultiplication(type, tokens, { rows, blocks, extreme, exact, source }) {
  const random = uniform(source);
  const width = type.values * (type.values === 32 ? blocks : Math.ceil(blocks / 8));
  const weights = Uint8Array.from({ length: (rows * width * type.bytes) / type.values }, () => 256 * random());
  // A row's scales may be as large as a half can be, or subnormal. Its quants may all be at their limit.
  const rowScales = Array.from({ length: rows }, () => 2 ** (extreme ? Math.round(18 * random() - 3) : -6));
  if (extreme) weights.fill([0xff, 0x80, 0x7f, 0][source.seed % 4], 0, weights.length / rows);
  const view = new DataView(weights.buffer);
  for (let start = 0; start < weights.length; start += type.bytes) {
    const scale = rowScales[Math.floor((start * rows) / weights.length)];
    for (const offset of type.scales) view.setFloat16(start + offset, scale * random(), true);
  }
  // Whole numbers that reach 127 in every block lose nothing to either side's rounding, so the results must nearly agree.
  const tokenScales = Array.from({ length: tokens }, () => 2 ** (extreme ? Math.round(7 * random() - 5) : -6));
  const inputs = Float32Array.from({ length: tokens * width }, (_, index) => {
    const isPeak = (exact && index % 32 === 5) || (extreme && index < width);
    const value = isPeak ? 127 : exact ? Math.round(127 * random()) : 127 * random();
    return value * tokenScales[Math.floor(index / width)];
  });
  const size = (index) =>
    127 * type.reach * Math.sqrt(width) * rowScales[index % rows] * tokenScales[Math.floor(index / rows)];
  const graphOf = (first, count) => (tensor, operate) =>
    operate(
      'ggml_mul_mat',
      tensor(type.id, [width, rows], weights),
      tensor(F32, [width, count], inputs.slice(first * width, (first + count) * width)),
    );
  // llama.cpp keeps a Q8_0 input's scale, and all of an F16 input, in half precision.
  return { graphOf, width: rows, toleranceAt: (index) => size(index) * (exact ? 2e-5 : 1e-2) };
}

function drawAttention(headSize, tokens, { keyHeads, group, past, window, cap, sharpness, loudness, source }) {
  const random = uniform(source);
  const heads = keyHeads * group;
  const keys = 32 * Math.ceil((past + tokens) / 32);
  const halves = (length, scale) => Float16Array.from({ length }, () => scale * random());
  const queries = Float32Array.from(halves(tokens * heads * headSize, sharpness));
  const cache = [1, loudness].map((scale) => halves(keys * keyHeads * headSize, scale));
  const mask = Float16Array.from({ length: keys * tokens }, (_, index) => {
    const distance = past + Math.floor(index / keys) - (index % keys);
    return distance >= 0 && distance < (window ?? keys) ? 0 : -Infinity;
  });
  const width = heads * headSize;
  const graphOf = (first, count) => (tensor, operate) => {
    // llama.cpp keeps a token's heads side by side, and gives attention a view with the two swapped.
    const swapped = (type, shape, values) => operate('ggml_permute', tensor(type, shape, values), 0, 2, 1, 3);
    return operate(
      'ggml_flash_attn_ext_impl',
      swapped(F32, [headSize, heads, count], queries.slice(first * width, (first + count) * width)),
      ...cache.map((values) => swapped(F16, [headSize, keyHeads, keys], values)),
      tensor(F16, [keys, count], mask.slice(first * keys, (first + count) * keys)),
      ...[0, headSize ** -0.5, 0, cap],
    );
  };
  // llama.cpp sums a small batch's values in half precision.
  return { graphOf, width, toleranceAt: () => 5e-3 * loudness };
}

function drawActivation(tokens, { quarters, scale, source }) {
  const random = uniform(source);
  const width = 4 * quarters;
  const sides = [scale, 1].map((most) => Float32Array.from({ length: tokens * width }, () => most * random()));
  const graphOf = (first, count) => (tensor, operate) => {
    const rows = sides.map((values) =>
      tensor(F32, [width, count], values.slice(first * width, (first + count) * width)),
    );
    return operate('ggml_glu_impl', ...rows, SWIGLU);
  };
  return { graphOf, width, toleranceAt: (index) => 1e-6 * Math.abs(sides[0][index]) };
}

const MULTIPLICATIONS = fc.record({
  rows: fc.oneof(between(1, 70), between(380, 400)),
  blocks: between(4, 30),
  extreme: fc.boolean(),
  exact: fc.boolean(),
  source: noise,
});
const ATTENTIONS = fc.record({
  keyHeads: between(1, 3),
  group: fc.constantFrom(1, 2, 3, 4, 7),
  past: between(0, 150),
  window: fc.option(between(1, 70), { freq: 2 }),
  cap: fc.constantFrom(0, 0, 5),
  sharpness: fc.constantFrom(0.01, 4, 300),
  loudness: fc.constantFrom(1e-2, 1, 200),
  source: noise,
});
const ACTIVATIONS = fc.record({ quarters: between(1, 80), scale: fc.constantFrom(1e-20, 5, 200, 1e30), source: noise });

const KERNELS = [
  ...Object.entries(TYPES).map(([name, type]) => [name, MULTIPLICATIONS, drawMultiplication.bind(null, type)]),
  ...[64, 80, 128, 256].map((size) => [`heads of ${size}`, ATTENTIONS, drawAttention.bind(null, size)]),
  ['SwiGLU', ACTIVATIONS, drawActivation],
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
          const { graphOf, width, toleranceAt } = draw(tokens, shape);
          const ours = await compute(graphOf(0, tokens), tokens * width, { useKernels: true, threads });
          const theirs = await compute(graphOf(0, tokens), tokens * width, { useKernels: false, threads: 1 });
          expectClose(ours, theirs, toleranceAt);
          if (ours.some((value, index) => value !== theirs[index])) ran.add(name);
          // Drafts and the prompt cache rely on this: a token gets the very same bits alone, on one thread.
          const alone = await compute(graphOf(token, 1), width, { useKernels: true, threads: 1 });
          expectClose(alone, ours.subarray(token * width), () => 0);
        },
      );
      await fc.assert(property, { seed: tokens, numRuns: 2, endOnFailure: true, unbiased: true }).catch((error) => {
        throw new Error(`${name}, in a batch of ${tokens}: ${error.cause}\n${error.message}`);
      });
    }
  }
  return [...ran];
}
