/**
 * Attention in one dispatch, where llama.cpp has up to three. A workgroup takes one head of one token. If there are few
 * tokens, a long context is cut into spans, whose results a second dispatch joins.
 */
import { OP, TYPE } from '../../llama/abi.js';
import type { Range } from '../bind-groups.js';
import type { Tensor } from './graph.js';
import { type Fusion, type Kernel, LONGEST_HEAD, Struct, Window } from './kernel.js';
import { HALF_BYTES, isDense, overlap, VECTOR_BYTES } from './tensors.js';

const THREADS = 256;
/** A second dispatch costs about as much as this many keys. */
const SHORTEST_SPAN = 512;
/** Spans are only there to give a GPU about this many workgroups. */
const WORKGROUPS = 256;
const HALVES_BYTES = 4 * HALF_BYTES;
/** The room for the results of all spans. */
export const SCRATCH_BYTES: number = WORKGROUPS * (LONGEST_HEAD / 4) * 2 * VECTOR_BYTES;

/** Offsets and strides count vectors of four values. */
const ATTENTION = new Struct('Attention', {
  queries: 'u32',
  queryToken: 'u32',
  queryHead: 'u32',
  keys: 'u32',
  keyCell: 'u32',
  keyHead: 'u32',
  cached: 'u32',
  cachedCell: 'u32',
  cachedHead: 'u32',
  /** These two count halves. */
  mask: 'u32',
  maskToken: 'u32',
  result: 'u32',
  cells: 'u32',
  heads: 'u32',
  headsPerKey: 'u32',
  scale: 'f32',
  spans: 'u32',
  isJoin: 'u32',
});

const shader = (length: number): string => `
  enable f16;
  ${ATTENTION.code}
  /** A sum of values and of their weights, where a score of \`best\` has a weight of 1. */
  struct Mean { sum: vec4f, best: f32, weight: f32 }
  @group(0) @binding(0) var<storage, read> keys: array<vec4h>;
  @group(0) @binding(1) var<storage, read> cached: array<vec4h>;
  @group(0) @binding(2) var<storage, read_write> values: array<vec4u>;
  @group(0) @binding(3) var<storage, read_write> spans: array<Mean>;
  @group(0) @binding(4) var<uniform> task: Attention;

  const THREADS = ${THREADS}u;
  const VECTORS = ${length / 4}u;
  const SLICES = THREADS / VECTORS;
  const LOWEST = -1e38f;
  const MINUS_INFINITY = 0xFC00u;
  var<workgroup> query: array<vec4f, VECTORS>;
  var<workgroup> scores: array<f32, THREADS>;
  var<workgroup> means: array<Mean, THREADS>;

  fn joined(a: Mean, b: Mean) -> Mean {
    let lesser = exp(max(-abs(a.best - b.best), -80));
    let shares = select(vec2f(lesser, 1), vec2f(1, lesser), a.best > b.best);
    return Mean(a.sum * shares.x + b.sum * shares.y, max(a.best, b.best), dot(vec2f(a.weight, b.weight), shares));
  }

  fn scoreOf(token: u32, head: u32, cell: u32) -> f32 {
    if (cell >= task.cells) { return LOWEST; }
    let at = task.mask + token * task.maskToken + cell;
    let mask = (values[at / 8][at % 8 / 2] >> (at % 2 * 16)) & 0xFFFF;
    if (mask == MINUS_INFINITY) { return LOWEST; }
    let key = task.keys + cell * task.keyCell + head * task.keyHead;
    var sum = vec4f();
    for (var vector = 0u; vector < VECTORS; vector++) { sum += query[vector] * vec4f(keys[key + vector]); }
    return dot(sum, vec4f(task.scale)) + unpack2x16float(mask).x;
  }

  // A thread scores one key at a time, and then sums one vector of the values of a slice of those keys.
  @compute @workgroup_size(THREADS)
  fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let vector = thread % VECTORS;
    let slice = thread / VECTORS;
    let head = id.x / task.headsPerKey;
    let place = (id.y * task.heads + id.x) * VECTORS + vector;
    var mean = Mean(vec4f(), LOWEST, 0);
    if (task.isJoin == 1) {
      for (var span = slice; span < task.spans; span += SLICES) { mean = joined(mean, spans[place * task.spans + span]); }
    } else {
      if (slice == 0) { query[vector] = bitcast<vec4f>(values[task.queries + id.y * task.queryToken + id.x * task.queryHead + vector]); }
      for (var first = id.z * THREADS; first < task.cells; first += task.spans * THREADS) {
        workgroupBarrier();
        scores[thread] = scoreOf(id.y, head, first + thread);
        workgroupBarrier();
        var part = Mean(vec4f(), LOWEST, 0);
        for (var cell = slice; cell < THREADS; cell += SLICES) { part.best = max(part.best, scores[cell]); }
        let start = task.cached + head * task.cachedHead + vector;
        for (var step = 0u; step < (THREADS + SLICES - 1) / SLICES; step++) {
          let cell = slice + step * SLICES;
          let score = select(LOWEST, scores[min(cell, THREADS - 1)], cell < THREADS);
          let weight = select(0, exp(max(score - part.best, -80)), score > LOWEST);
          // A cell that is not in use may hold anything.
          part.sum += select(vec4f(), weight * vec4f(cached[start + (first + cell) * task.cachedCell]), score > LOWEST);
          part.weight += weight;
        }
        mean = joined(mean, part);
      }
    }
    means[thread] = mean;
    workgroupBarrier();
    if (slice > 0) { return; }
    for (var other = 1u; other < SLICES; other++) { mean = joined(mean, means[other * VECTORS + vector]); }
    if (task.spans > 1 && task.isJoin == 0) { spans[place * task.spans + id.z] = mean; }
    else { values[task.result + place] = bitcast<vec4u>(mean.sum / max(mean.weight, 1)); }
  }`;

/** ALiBi, capped scores and sinks are left to llama.cpp. */
export function attentionFusion(step: Tensor, scratch: Range): Fusion | undefined {
  const [queries, keys, cached, mask, sinks] = step.sources;
  const [scale, slope, cap] = step.reals;
  if (step.op !== OP.attention || !queries || !keys || !cached || !mask || sinks || slope || cap) return undefined;
  const [length, tokens, heads, sequences] = queries.sizes;
  const hasVectors = ({ type, offset, strides, sizes }: Tensor, wanted: number, bytes: number): boolean =>
    type === wanted && sizes[0] === length && [offset, strides[1], strides[2]].every((each) => each % bytes === 0);
  const isUsual =
    hasVectors(queries, TYPE.f32, VECTOR_BYTES) &&
    [keys, cached].every((tensor) => hasVectors(tensor, TYPE.f16, HALVES_BYTES)) &&
    keys.sizes[2] === cached.sizes[2] &&
    sequences * mask.sizes[2] === 1 &&
    length % 4 === 0 &&
    length <= LONGEST_HEAD;
  if (!isUsual || !isDense(step) || overlap(step, queries) || overlap(step, mask)) return undefined;

  const keyWindow = new Window('read', [keys]);
  const cachedWindow = new Window('read', [cached]);
  const values = new Window('write', [queries, mask, step]);
  const cells = keys.sizes[1];
  const spans =
    cells <= SHORTEST_SPAN
      ? 1
      : Math.max(1, Math.min(Math.ceil(cells / THREADS), Math.floor(WORKGROUPS / heads / tokens)));
  const kernelOf = (isJoin: boolean): Kernel => ({
    label: `attention ${length}`,
    code: () => shader(length),
    operands: [keyWindow, cachedWindow, values, scratch],
    parameters: Uint32Array.from(
      ATTENTION.words({
        queries: values.at(queries, VECTOR_BYTES),
        queryToken: queries.strides[1] / VECTOR_BYTES,
        queryHead: queries.strides[2] / VECTOR_BYTES,
        keys: keyWindow.at(keys, HALVES_BYTES),
        keyCell: keys.strides[1] / HALVES_BYTES,
        keyHead: keys.strides[2] / HALVES_BYTES,
        cached: cachedWindow.at(cached, HALVES_BYTES),
        cachedCell: cached.strides[1] / HALVES_BYTES,
        cachedHead: cached.strides[2] / HALVES_BYTES,
        mask: values.at(mask, HALF_BYTES),
        maskToken: mask.strides[1] / HALF_BYTES,
        result: values.at(step, VECTOR_BYTES),
        cells,
        heads,
        headsPerKey: heads / keys.sizes[2],
        scale,
        spans,
        isJoin: Number(isJoin),
      }),
    ),
    workgroups: [heads, tokens, isJoin ? 1 : spans],
  });
  return { steps: [step], kernels: spans > 1 ? [kernelOf(false), kernelOf(true)] : [kernelOf(false)] };
}
