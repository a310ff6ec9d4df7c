/**
 * A GPU ends one dispatch before it starts the next, and llama.cpp has over twenty for a layer of a small model. Here the
 * usual runs of steps go to toolmask's own shaders, which need six. Whatever they do not know stays with llama.cpp.
 */
import type { Range } from '../bind-groups.js';
import type { Limits } from '../output-layer.js';
import { attentionFusion } from './attention.js';
import type { Graph, Tensor } from './graph.js';
import type { Fusion, Kernel } from './kernel.js';
import { multiplyFusions } from './multiply.js';

/** WebGPU's default limit, for each dimension of a dispatch. */
const MOST_WORKGROUPS = 65_535;

export interface Encoder {
  readonly limits: Limits;
  /** A buffer of `SCRATCH_BYTES`. */
  readonly scratch: Range;
  dispatch(kernel: Kernel): void;
}

/** Encodes a graph. `compute` has llama.cpp encode the steps that it is shown. */
export function encodeFused(graph: Graph, encoder: Encoder, compute: () => void): void {
  const { steps } = graph;
  let done = 0;
  const catchUp = (end: number): void => {
    if (end > done) graph.narrowed(done, end, compute);
  };
  for (let at = 0; at < steps.length; at = Math.max(at + 1, done)) {
    const fusion = fusionAt(steps, at, encoder);
    if (!fusion) continue;
    catchUp(at);
    for (const kernel of fusion.kernels) encoder.dispatch(kernel);
    done = at + new Set(fusion.steps).size;
  }
  catchUp(steps.length);
}

function fusionAt(steps: readonly Tensor[], at: number, { limits, scratch }: Encoder): Fusion | undefined {
  const isUsable = (fusion: Fusion | undefined): boolean => {
    const fused = new Set(fusion?.steps);
    const run = steps.slice(at, at + fused.size);
    const isOneRun = run.length === fused.size && run.every((step) => fused.has(step));
    return isOneRun && fusion?.kernels.every((kernel) => canDispatch(kernel, limits)) === true;
  };
  for (const fusion of multiplyFusions(steps[at])) if (isUsable(fusion)) return fusion;
  const attention = attentionFusion(steps[at], scratch);
  return isUsable(attention) ? attention : undefined;
}

/** WebGPU lets a dispatch write to a buffer only where none of its other bindings reach, and none is read-only. */
function canDispatch({ operands, workgroups }: Kernel, limits: Limits): boolean {
  const clash = (a: Range, b: Range): boolean => {
    if (a === b || a.buffer !== b.buffer || (a.isReadOnly && b.isReadOnly)) return false;
    return a.isReadOnly || b.isReadOnly || (a.offset < b.offset + b.size && b.offset < a.offset + a.size);
  };
  const fits = (range: Range): boolean =>
    range.size <= limits.maxStorageBufferBindingSize && !operands.some((other) => clash(range, other));
  return operands.every(fits) && workgroups.every((count) => count <= MOST_WORKGROUPS);
}
