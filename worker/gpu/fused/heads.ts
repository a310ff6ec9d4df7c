/** Between the multiplies and attention: normalises and rotates each head, and stores keys and values, in one dispatch. */
import { OP, ROPE_MODES, TYPE } from '../../llama/abi.js';
import type { Tensor } from './graph.js';
import { type Kernel, LONGEST_HEAD, NONE, Struct, Window } from './kernel.js';
import { type Chain, countOf, FLOAT_BYTES, HALF_BYTES, isDense, type Norm } from './tensors.js';

const THREADS = 64;

/** The heads of queries, of keys or of values. Offsets count the elements of their bindings. */
const HEADS = new Struct('Heads', {
  start: 'u32',
  count: 'u32',
  length: 'u32',
  norm: 'u32',
  epsilon: 'f32',
  scale: 'f32',
  mode: 'u32',
  positions: 'u32',
  divisors: 'u32',
  logStep: 'f32',
  frequency: 'f32',
  magnitude: 'f32',
  /** The cache's rows, and a list that says which to fill. A transposed cache has rows of one value. */
  cache: 'u32',
  rowLength: 'u32',
  rows: 'u32',
});

const SHADER = `
  enable f16;
  ${HEADS.code}
  @group(0) @binding(0) var<storage, read> weights: array<f32>;
  @group(0) @binding(1) var<storage, read_write> values: array<u32>;
  @group(0) @binding(2) var<storage, read_write> firstCache: array<f16>;
  @group(0) @binding(3) var<storage, read_write> secondCache: array<f16>;
  @group(0) @binding(4) var<uniform> kinds: array<Heads, 3>;

  const NONE = ${NONE}u;
  const TURN = ${2 * Math.PI};
  var<workgroup> head: array<f32, ${LONGEST_HEAD}>;

  fn normed(heads: Heads, at: u32, factor: f32) -> f32 {
    if (heads.norm == NONE) { return head[at]; }
    return head[at] * factor * weights[heads.norm + at];
  }

  fn rotated(heads: Heads, token: u32, at: u32, factor: f32) -> f32 {
    let own = normed(heads, at, factor);
    if (heads.mode == NONE) { return own; }
    let isHalved = heads.mode == ${ROPE_MODES.halves};
    let distance = select(1, heads.length / 2, isHalved);
    let pair = select(at / 2, at % distance, isHalved);
    let isFirst = at / distance % 2 == 0;
    var angle = f32(bitcast<i32>(values[heads.positions + token])) * exp2(heads.logStep * f32(pair)) * heads.frequency;
    if (heads.divisors != NONE) { angle /= weights[heads.divisors + pair]; }
    // WGSL promises a sine only within half a turn.
    angle -= TURN * round(angle / TURN);
    let other = normed(heads, select(at - distance, at + distance, isFirst), factor);
    return (own * cos(angle) + select(other, -other, isFirst) * sin(angle)) * heads.magnitude;
  }

  @compute @workgroup_size(${THREADS})
  fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    var kind = 0u;
    var index = id.x;
    for (; kind < 2 && index >= kinds[kind].count; kind++) { index -= kinds[kind].count; }
    let heads = kinds[kind];
    let first = (id.y * heads.count + index) * heads.length;
    for (var at = thread; at < heads.length; at += ${THREADS}) { head[at] = bitcast<f32>(values[heads.start + first + at]); }
    workgroupBarrier();

    var square = 0f;
    if (heads.norm != NONE) { for (var at = 0u; at < heads.length; at++) { square += head[at] * head[at]; } }
    let factor = inverseSqrt(square / f32(heads.length) + heads.epsilon);
    for (var at = thread; at < heads.length; at += ${THREADS}) {
      let value = rotated(heads, id.y, at, factor) * heads.scale;
      let place = first + at;
      if (kind == 0) {
        values[heads.start + place] = bitcast<u32>(value);
        continue;
      }
      let cell = heads.cache + values[heads.rows + place / heads.rowLength * 2] * heads.rowLength + place % heads.rowLength;
      if (kind == 1) { firstCache[cell] = f16(value); } else { secondCache[cell] = f16(value); }
    }
  }`;

interface Heads {
  /** Where the multiply leaves them, and where queries stay. */
  readonly tensor: Tensor;
  readonly shape: readonly number[];
  readonly matrix: Tensor;
  readonly norm: Norm | undefined;
  readonly rope: Tensor | undefined;
  readonly scale: number;
  readonly store: Tensor | undefined;
}

/**
 * Leads the chains of three products on to where attention or the cache takes them. Gives the dispatch for those steps,
 * with the steps that no chain has, and the tensors that it reads besides the products.
 */
export function takeHeads(chains: readonly Chain[]): { kernel: Kernel; steps: Tensor[]; inputs: Tensor[] } | undefined {
  const all = chains.map(follow).sort((a, b) => Number(Boolean(a.store)) - Number(Boolean(b.store)));
  const steps = all.flatMap(({ store }) => store ?? []);
  const tokens = all[0].shape[2];
  const fits = ({ shape }: Heads): boolean => shape[0] <= LONGEST_HEAD && shape[2] === tokens && shape[3] === 1;
  if (steps.length !== 2 || !all.every(fits)) return undefined;

  const inputs = all.flatMap(({ rope, store }) => [rope?.sources[1] ?? [], store?.sources[1] ?? []]).flat();
  const rowsOfWeights = all.flatMap(({ norm, rope }) => [norm?.gains, rope?.sources[2]]);
  // A binding cannot be left empty.
  const weights = new Window('read', rowsOfWeights.some(Boolean) ? rowsOfWeights : [all[0].matrix]);
  const values = new Window('write', [...inputs, ...all.map(({ tensor }) => tensor)]);
  const caches = steps.map((store) => new Window('write', [store]));
  const words = all.flatMap(({ tensor, shape, norm, rope, scale, store }, kind) => {
    const [base = 1, frequency = 1, , magnitude = 1] = rope?.reals.subarray(5) ?? [];
    return HEADS.words({
      start: values.at(tensor, FLOAT_BYTES),
      count: shape[1],
      length: shape[0],
      norm: weights.at(norm?.gains, FLOAT_BYTES),
      epsilon: norm?.epsilon ?? 1,
      scale,
      mode: rope?.integers[2] ?? NONE,
      positions: values.at(rope?.sources[1], FLOAT_BYTES),
      divisors: weights.at(rope?.sources[2], FLOAT_BYTES),
      logStep: (-2 * Math.log2(base)) / shape[0],
      frequency,
      magnitude,
      cache: caches[kind - 1]?.at(store, HALF_BYTES) ?? NONE,
      rowLength: store?.sizes[0] ?? 1,
      rows: values.at(store?.sources[1], FLOAT_BYTES),
    });
  });
  const kernel: Kernel = {
    label: 'heads',
    code: () => SHADER,
    operands: [weights, values, ...caches],
    parameters: Uint32Array.from(words),
    workgroups: [all.reduce((sum, { shape }) => sum + shape[1], 0), tokens, 1],
  };
  return { kernel, steps, inputs };
}

function follow(chain: Chain): Heads {
  const matrix = chain.end.sources[0] as Tensor;
  chain.take(OP.reshape);
  const shape = chain.end.sizes;
  const norm = chain.takeNorm();
  const rope = chain.take(OP.rope, isPlainRope);
  const scale = chain.takeScale();
  chain.skipViews();
  const tensor = chain.end;
  const [store, other] = tensor.readers;
  return { tensor, shape, matrix, norm, rope, scale, store: !other && isStore(store, tensor) ? store : undefined };
}

/** YaRN, M-RoPE and a head that turns only in part are left to llama.cpp. */
function isPlainRope({ integers, reals, sizes }: Tensor): boolean {
  const [, turned, mode] = integers;
  const extrapolation = reals[7];
  return Object.values<number>(ROPE_MODES).includes(mode) && extrapolation === 0 && turned === sizes[0];
}

function isStore(node: Tensor | undefined, tensor: Tensor): boolean {
  if (node?.op !== OP.setRows || node.type !== TYPE.f16 || node.sources[0] !== tensor) return false;
  const rows = node.sources[1] as Tensor;
  const [length] = node.sizes;
  const isOneList = rows.type === TYPE.i64 && rows.sizes[0] * length === countOf(tensor);
  return isOneList && isDense(tensor) && node.strides[1] === length * HALF_BYTES;
}
