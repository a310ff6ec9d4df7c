/**
 * Whether a GPU is fit for a model. Some drivers compute noise without any error, and under a mask, noise becomes valid
 * calls. Some GPUs are slower than the CPU beside them.
 */
import { LlamaContext } from '../llama/context.js';
import { readableBytes } from '../llama/files.js';
import { LlamaModel } from '../llama/model.js';
import { probeModel, WIDTH } from './probe-model.js';
import { difference, sampleOf, type Trial } from './trial.js';

/** As a share of the results' length. The two devices round differently, and noise is off by 1 or more. */
export const TOLERANCE = 0.2;
/** The tokens that are read and written in a usual turn, whose tools are cached. */
const USUAL_TURN = { read: 96, written: 24 };
/** A GPU gains more than a CPU from longer prompts, and leaves the page its cores. So it wins a close race. */
const CPU_MUST_WIN_BY = 1.25;
/** A batch and a single token run different shaders. */
const PROBE_BATCH = 32;

/** Says what is wrong with the GPU's results, if anything. */
export function findFault(cpu: Trial['results'], gpu: Trial['results']): string | undefined {
  const error = difference(cpu, gpu);
  if (error <= TOLERANCE) return undefined;
  const amount = Number.isFinite(error) ? `by ${Math.round(100 * error)}%` : 'wholly';
  return `The GPU computes wrongly: on a small test, it differs from the CPU ${amount}.`;
}

/** Says by how much the CPU is the faster device, if it is. An embedding model only reads. */
export function findSlowness(cpu: Trial, gpu: Trial, writes: boolean): string | undefined {
  const turn = ({ reading, writing }: Trial) => USUAL_TURN.read * reading + (writes ? USUAL_TURN.written * writing : 0);
  const ratio = turn(gpu) / turn(cpu);
  if (!(ratio > CPU_MUST_WIN_BY)) return undefined;
  return `On a short timing, the CPU ran this model ${ratio.toFixed(1)} times as fast as the GPU.`;
}

/** For a model that is too large for the CPU: compares the two devices on a small one that is cut from its weights. */
export async function findFaultByProbe(
  { runtime, gpu }: LlamaModel,
  files: readonly Blob[],
  headSize: number,
): Promise<string | undefined> {
  const probe = [readableBytes(await probeModel(files, headSize))];
  const expected = await probeResults(await LlamaModel.load(runtime, probe));
  return findFault(expected, await probeResults(await LlamaModel.load(runtime, probe, gpu)));
}

async function probeResults(model: LlamaModel): Promise<Trial['results']> {
  const context = await LlamaContext.create(model, { size: WIDTH, batchSize: PROBE_BATCH });
  const tokens = Array.from({ length: PROBE_BATCH }, (_, index) => (37 * index) % WIDTH);
  await context.decode(tokens, 0, { outputs: PROBE_BATCH });
  const rows = tokens.map((_, output) => sampleOf(context.logits(output)));
  await context.decode([1], PROBE_BATCH, { outputs: 1 });
  rows.push(sampleOf(context.logits(0)));
  await context.free();
  model.free();
  return rows;
}
