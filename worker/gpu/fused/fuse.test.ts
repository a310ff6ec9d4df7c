// Which steps are fused. That the shaders compute them rightly is tested in `e2e/gpu/agreement.spec.ts`.
import { expect, test } from 'vitest';
import { GATES, OP, ROPE_MODES, TYPE } from '../../llama/abi.js';
import { encodeFused } from './fuse.js';

const WIDTH = 64;
const CELLS = 256;
const Q8_0 = 8;
const Q3_K = 11;
const REGLU = 0;
const M_ROPE = 8;

/** A layer of Llama for one token, by the names of its tensors. No two share memory. */
function layer() {
  const buffers = { weights: {}, values: {}, cache: {} };
  const named = {};
  const steps = [];
  let offset = 0;
  const tensor = (name, buffer, sizes, { type = TYPE.f32, op = OP.none, sources = [] } = {}) => {
    const bytes = { [TYPE.f16]: 2, [TYPE.i64]: 8, [Q8_0]: 1 }[type] ?? 4;
    const all = [...sizes, 1, 1, 1].slice(0, 4);
    const strides = all.map((_, axis) => all.slice(0, axis).reduce((product, size) => product * size, bytes));
    const integers = new Uint32Array(16);
    const settings = { integers, reals: new Float32Array(integers.buffer) };
    offset += 2 ** 16;
    named[name] = { name, type, op, sizes: all, strides, ...settings, sources, buffer, offset, readers: [] };
    for (const source of sources) source.readers.push(named[name]);
    if (op !== OP.none) steps.push(named[name]);
    return named[name];
  };
  const step = (name, op, ...sources) => tensor(name, buffers.values, [WIDTH], { op, sources });
  const norm = (name, input) =>
    step(`${name} gains`, OP.multiply, step(name, OP.rmsNorm, input), tensor('', buffers.weights, [WIDTH]));
  const product = (name, input) =>
    step(name, OP.matrixMultiply, tensor(`${name} matrix`, buffers.weights, [WIDTH, WIDTH], { type: Q8_0 }), input);
  const rope = (name, input) => {
    const node = step(name, OP.rope, input, tensor('', buffers.values, [1], { type: TYPE.i32 }));
    node.integers.set([0, WIDTH, ROPE_MODES.halves]);
    return node;
  };
  const store = (name, input) => {
    const sources = [input, tensor('', buffers.values, [1], { type: TYPE.i64 })];
    return tensor(name, buffers.cache, [WIDTH, CELLS], { type: TYPE.f16, op: OP.setRows, sources });
  };

  const input = tensor('input', buffers.values, [WIDTH]);
  const mask = tensor('mask', buffers.values, [CELLS], { type: TYPE.f16 });
  const first = norm('first norm', input);
  const queries = rope('turned queries', product('queries', first));
  const keys = store('stored keys', rope('turned keys', product('keys', first)));
  const values = store('stored values', product('values', first));
  const attention = step('attention', OP.attention, queries, keys, values, mask);
  const middle = step('middle', OP.add, product('output', attention), input);
  const second = norm('second norm', middle);
  const gated = step('gated', OP.gate, product('gate', second), product('up', second));
  gated.integers[0] = GATES.silu;
  step('end', OP.add, product('down', gated), middle);
  return { named, steps };
}

/** How many of toolmask's dispatches the changed layer gets, and which of its steps llama.cpp. */
function encode(change) {
  const { named, steps } = layer();
  change(named);
  const result = { dispatches: 0, left: [] };
  const graph = {
    steps,
    narrowed: (start, end) => result.left.push(...steps.slice(start, end).map(({ name }) => name)),
  };
  const encoder = {
    limits: { maxStorageBufferBindingSize: 2 ** 27 },
    scratch: { buffer: {}, offset: 0, size: 1 },
    dispatch: () => result.dispatches++,
  };
  encodeFused(graph, encoder, () => {});
  return result;
}

test('a usual layer takes six dispatches, and leaves nothing to llama.cpp', () => {
  expect(encode(() => {})).toEqual({ dispatches: 6, left: [] });
});

test.each([
  ['weights of another type', (all) => (all['down matrix'].type = Q3_K), 'down'],
  ['a matrix that is too large for a binding', (all) => (all['down matrix'].strides[1] = 2 ** 22), 'down'],
  ['rows that make no whole groups', (all) => (all['down matrix'].sizes[1] = 62), 'down'],
  ['another gate', (all) => (all.gated.integers[0] = REGLU), 'gated'],
  ['M-RoPE', (all) => (all['turned keys'].integers[2] = M_ROPE), 'turned keys'],
  ['YaRN', (all) => (all['turned keys'].reals[7] = 1), 'turned keys'],
  ['a head that turns in part', (all) => (all['turned keys'].integers[1] = WIDTH / 2), 'turned keys'],
  ['a quantised cache', (all) => (all['stored keys'].type = Q8_0), 'stored keys'],
  ['ALiBi', (all) => (all.attention.reals[1] = 8), 'attention'],
  ['capped scores', (all) => (all.attention.reals[2] = 50), 'attention'],
  ['sinks', (all) => all.attention.sources.push(all.input), 'attention'],
  ['a product that something else reads', (all) => all.down.readers.push(all.input), 'end'],
  ['a product that is read outside the graph', (all) => (all.down.readers = []), 'end'],
  ["a result in the memory of the multiply's input", (all) => (all.end.offset = all.gated.offset), 'end'],
  ['a result that partly covers its residual', (all) => (all.end.offset = all.middle.offset + 16), 'end'],
  [
    'a result in the memory of the queries',
    (all) => (all.attention.offset = all['turned queries'].offset),
    'attention',
  ],
])('llama.cpp keeps the step that has %s', (_, change, step) => {
  expect(encode(change).left).toContain(step);
});
