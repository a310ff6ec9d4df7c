// Random operands for each kernel, with the graph of any run of their tokens, and how near llama.cpp's result must be.
import { F16, F32, I32 } from './graph.js';

const EVERY_VALUE = Array.from({ length: 32 }, (_, index) => 2 * index);
/** Each type's id, the values and bytes of a block, where its 16-bit scales lie, and its largest multiple of them. */
export const TYPES = {
  Q8_0: { id: 8, values: 32, bytes: 34, scales: [0], reach: 128 },
  Q4_0: { id: 2, values: 32, bytes: 18, scales: [0], reach: 8 },
  Q4_1: { id: 3, values: 32, bytes: 20, scales: [0, 2], reach: 16 },
  Q5_0: { id: 6, values: 32, bytes: 22, scales: [0], reach: 16 },
  Q5_1: { id: 7, values: 32, bytes: 24, scales: [0, 2], reach: 32 },
  IQ4_NL: { id: 20, values: 32, bytes: 18, scales: [0], reach: 127 },
  Q2_K: { id: 10, values: 256, bytes: 84, scales: [80, 82], reach: 15 * 4 },
  Q3_K: { id: 11, values: 256, bytes: 110, scales: [108], reach: 32 * 4 },
  Q4_K: { id: 12, values: 256, bytes: 144, scales: [0, 2], reach: 63 * 15 },
  Q5_K: { id: 13, values: 256, bytes: 176, scales: [0, 2], reach: 63 * 31 },
  Q6_K: { id: 14, values: 256, bytes: 210, scales: [208], reach: 128 * 32 },
  IQ4_XS: { id: 23, values: 256, bytes: 136, scales: [0], reach: 32 * 127 },
  F16: { id: F16, values: 32, bytes: 64, scales: EVERY_VALUE, reach: 1 },
  BF16: { id: 30, values: 32, bytes: 64, scales: EVERY_VALUE, reach: 1, bitsOf: topOfFloat },
};

export const range = (length) => Array.from({ length }, (_, index) => index);
const bitsOfHalf = (value) => new Uint16Array(Float16Array.of(value).buffer)[0];
function topOfFloat(value) {
  return new Uint16Array(Float32Array.of(value).buffer)[1];
}

function uniform({ seed }) {
  return () => {
    seed = (seed * 48271) % 2147483647;
    return (2 * seed) / 2147483647 - 1;
  };
}

const widthOf = (type, blocks) => type.values * Math.ceil((32 * blocks) / type.values);

function drawWeights(type, width, rowScales, random, firstRowByte) {
  const rowBytes = (width * type.bytes) / type.values;
  const weights = new Uint8Array(rowScales.length * rowBytes).map(() => 256 * random());
  if (firstRowByte !== undefined) weights.fill(firstRowByte, 0, rowBytes);
  const { bitsOf = bitsOfHalf } = type;
  const words = new Uint16Array(weights.buffer);
  for (let start = 0; start < weights.length; start += type.bytes) {
    const scale = rowScales[Math.floor(start / rowBytes)];
    for (const offset of type.scales) words[(start + offset) / 2] = bitsOf(scale * random());
  }
  return weights;
}

/** With a `mixture`, each token visits a few of the experts' matrices, with one row of inputs for all or one for each. */
export function drawMultiplication(tokens, { type: name, rows, blocks, extreme, exact, source, mixture }) {
  const type = TYPES[name];
  const random = uniform(source);
  const width = widthOf(type, blocks);
  const experts = mixture?.experts ?? 1;
  const visits = Math.min(experts, mixture?.visits ?? 1);
  const inputRows = mixture?.sharesInputs ? 1 : visits;
  // A row's scales may be as large as a half can be, or subnormal. Its quants may all be at their limit.
  const rowScales = Array.from({ length: rows * experts }, () => 2 ** (extreme ? Math.round(18 * random() - 3) : -6));
  const limit = extreme ? [0xff, 0x80, 0x7f, 0][source.seed % 4] : undefined;
  const weights = drawWeights(type, width, rowScales, random, limit);
  const firstChoices = Array.from({ length: tokens }, () => Math.floor(experts * random() ** 2));
  const choices = Int32Array.from(firstChoices.flatMap((first) => range(visits).map((at) => (first + at) % experts)));
  // Whole numbers that reach 127 in every run of 16 lose nothing to either side's rounding, so the results must nearly agree.
  const tokenScales = Array.from({ length: tokens }, () => 2 ** (extreme ? Math.round(7 * random() - 5) : -6));
  const tokenWidth = inputRows * width;
  const inputs = Float32Array.from({ length: tokens * tokenWidth }, (_, index) => {
    const isPeak = (exact && index % 16 === 5) || (extreme && index < width);
    const value = isPeak ? 127 : exact ? Math.round(127 * random()) : 127 * random();
    return value * tokenScales[Math.floor(index / tokenWidth)];
  });
  const size = (index) => {
    const column = Math.floor(index / rows);
    const scale = rowScales[choices[column] * rows + (index % rows)] * tokenScales[Math.floor(column / visits)];
    return 127 * type.reach * Math.sqrt(width) * scale;
  };
  const graphOf =
    (first, count, gain = 1) =>
    (tensor, operate) => {
      const matrices = tensor(type.id, [width, rows, experts], weights);
      const values = inputs.slice(first * tokenWidth, (first + count) * tokenWidth).map((value) => value * gain);
      if (!mixture) return operate('ggml_mul_mat', matrices, tensor(F32, [width, count], values));
      const chosen = tensor(I32, [visits, count], choices.slice(first * visits, (first + count) * visits));
      return operate('ggml_mul_mat_id', matrices, tensor(F32, [width, inputRows, count], values), chosen);
    };
  // llama.cpp keeps a Q8_0 input's scale, and all of an F16 input, in half precision.
  return { graphOf, width: visits * rows, isLinear: true, toleranceAt: (index) => size(index) * (exact ? 2e-5 : 1e-2) };
}

/** The graphs of two tokens. As in a real model, a few inputs are far larger than the rest. */
export function drawOutputLayer(rows, { type: name, blocks, source }) {
  const type = TYPES[name];
  const random = uniform(source);
  const width = widthOf(type, blocks);
  const weights = drawWeights(
    type,
    width,
    Array.from({ length: rows }, () => 2 ** (random() - 8)),
    random,
  );
  const drawInputs = () => Float32Array.from({ length: width }, (_, index) => random() * (index % 100 === 7 ? 10 : 1));
  return range(2)
    .map(drawInputs)
    .map(
      (inputs) => (tensor, operate) =>
        operate(
          'ggml_mul_mat',
          tensor(type.id, [width, rows], weights, 'output.weight'),
          tensor(F32, [width, 1], inputs),
        ),
    );
}

export function drawAttention(
  headSize,
  tokens,
  { keyHeads, group, past, isPadded, window, cap, sharpness, loudness, source },
) {
  const random = uniform(source);
  const heads = keyHeads * group;
  // A cache is padded, and an encoder has just as many keys as tokens.
  const keys = isPadded ? 32 * Math.ceil((past + tokens) / 32) : Math.max(32, past + tokens);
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

export function drawDeltaNet(tokens, { size, keyHeads, group, statesKept, source }) {
  const random = uniform(source);
  const heads = keyHeads * group;
  const unit = () => random() / Math.sqrt(size);
  // Queries, keys, values, decays and rates.
  const operands = [
    [size, keyHeads, unit],
    [size, keyHeads, unit],
    [size, heads, random],
    [1, heads, () => -3 * random() ** 4],
    [1, heads, () => Math.abs(random())],
  ].map(([length, count, draw]) => ({
    length,
    count,
    values: Float32Array.from({ length: length * count * tokens }, draw),
  }));
  const firstState = Float32Array.from({ length: size * size * heads }, random);
  const width = size * heads;
  const graphOf = (first, count) => (tensor, operate) => {
    const run = (from, to, state) => {
      const tensors = operands.map(({ length, count, values }) =>
        tensor(F32, [length, count, to - from], values.slice(from * length * count, to * length * count)),
      );
      return operate('ggml_gated_delta_net', ...tensors, state, statesKept);
    };
    const state = tensor(F32, [size, size, heads], firstState);
    if (first === 0) return run(0, count, state);
    // A later token goes on from the oldest state that an earlier batch has kept.
    const age = Math.min(statesKept - 1, tokens - first);
    const places = [size, size * size, size * width, (first + age + age * size) * width].map((floats) => 4 * floats);
    return run(
      first,
      first + count,
      operate('ggml_view_4d', run(0, first + age, state), size, size, heads, 1, ...places),
    );
  };
  return { graphOf, width, toleranceAt: () => 1e-5 };
}

/** Operations on rows. `tolerance` is a share of the input, and llama.cpp's GELU is a table in half precision. */
export const ROW_OPERATIONS = {
  SwiGLU: { call: (rows, gates) => ['ggml_glu_impl', rows, gates, 2], tolerance: 1e-6 },
  GeGLU: { call: (rows, gates) => ['ggml_glu_impl', rows, gates, 1], tolerance: 2e-3 },
  SiLU: { call: (rows) => ['ggml_silu', rows], tolerance: 1e-6 },
  GELU: { call: (rows) => ['ggml_gelu', rows], tolerance: 2e-3 },
  sums: { call: (rows, others) => ['ggml_add_impl', rows, others, 0] },
  'products with one row': { call: (rows, _, one) => ['ggml_mul_impl', rows, one] },
  'layer norm': { call: (rows) => ['ggml_norm', rows, 1e-5], slack: 1e-5 },
};

export function drawRows({ call, tolerance = 0, slack = 1e-19 }, tokens, { quarters, scale, source }) {
  const random = uniform(source);
  const width = 4 * quarters;
  const sides = [scale, 1].map((most) => Float32Array.from({ length: tokens * width }, () => most * random()));
  const graphOf = (first, count) => (tensor, operate) => {
    const rows = sides.map((values) =>
      tensor(F32, [width, count], values.slice(first * width, (first + count) * width)),
    );
    return operate(...call(...rows, tensor(F32, [width], sides[1].slice(0, width))));
  };
  return { graphOf, width, toleranceAt: (index) => tolerance * Math.abs(sides[0][index]) + slack };
}
