import { LlamaContext } from '../llama/context.js';
import { readableBytes } from '../llama/files.js';
import { LlamaModel } from '../llama/model.js';
import type { Runtime } from '../llama/runtime.js';
import { probeModel, WIDTH } from './probe-model.js';

/** A batch and a single token run different shaders. */
const BATCH = 32;
/** As a share of the logits' length. The two round differently, by a few hundredths, and noise is off by 1 or more. */
const TOLERANCE = 0.2;

/**
 * Says what is wrong with the GPU's arithmetic, if anything. Some drivers compute noise without any error, and under a
 * mask, noise becomes valid calls.
 */
export async function findGpuFault(
  runtime: Runtime,
  files: readonly Blob[],
  headSize: number,
): Promise<string | undefined> {
  const probe = await probeModel(files, headSize);
  const expected = await logitsOf(runtime, probe, false);
  const actual = await logitsOf(runtime, probe, true);
  const error = Math.max(...expected.map((row, index) => relativeError(row, actual[index])));
  if (error <= TOLERANCE) return undefined;
  const amount = Number.isFinite(error) ? `by ${Math.round(100 * error)}%` : 'wholly';
  return `The GPU computes wrongly: on a small test, it differs from the CPU ${amount}.`;
}

async function logitsOf(runtime: Runtime, probe: Uint8Array, onGpu: boolean): Promise<Float32Array[]> {
  const model = await LlamaModel.load(runtime, [readableBytes(probe)], onGpu);
  const context = await LlamaContext.create(model, { size: WIDTH, batchSize: BATCH });
  const tokens = Array.from({ length: BATCH }, (_, index) => (37 * index) % WIDTH);
  await context.decode(tokens, 0, { outputs: BATCH });
  const rows = tokens.map((_, output) => context.logits(output).slice());
  await context.decode([1], BATCH, { outputs: 1 });
  rows.push(context.logits(0).slice());
  await context.free();
  model.free();
  return rows;
}

function relativeError(expected: Float32Array, actual: Float32Array): number {
  const difference = Math.hypot(...expected.map((value, index) => value - actual[index]));
  return difference === 0 ? 0 : difference / Math.hypot(...expected);
}
