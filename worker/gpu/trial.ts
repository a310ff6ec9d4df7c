/** A short run of a real model, which both devices make so that their results and their speed can be compared. */
import { type ContextOptions, LlamaContext } from '../llama/context.js';
import type { LlamaModel } from '../llama/model.js';

const TEXT =
  'The harbour master keeps a list of ships. Three came in before noon, with 120 tons of grain. Is it raining? ';
/**
 * In llama.cpp, batches of one to four tokens each have a multiply of their own, and by 20 tokens every shader for large
 * batches is in use. So the first five compile all that a turn runs, and the last two are timed with nothing to compile.
 */
export const TRIAL_BATCHES: readonly number[] = [20, 4, 3, 2, 1, 32, 1];
/** The output layer sees only the tokens that get logits. In the first batch all do, which compiles its larger multiply. */
const MOST_OUTPUTS = TRIAL_BATCHES[0];
/** Any later batch has at most this many rows of logits, and so many are compared. */
const COMPARED_OUTPUTS = 5;
/** How many of a row's values are kept. */
const SAMPLE_LENGTH = 256;

export interface Trial {
  /** For each batch, a sample of each of its rows of logits, or of its embedding. */
  readonly results: readonly (readonly number[])[];
  /** The milliseconds that a token takes in a batch, and by itself. */
  readonly reading: number;
  readonly writing: number;
}

export async function runTrial(
  model: LlamaModel,
  embedding: ContextOptions['embedding'],
  batches: readonly number[] = TRIAL_BATCHES,
): Promise<Trial> {
  const size = batches.reduce((sum, length) => sum + length);
  const maxOutputs = embedding ? undefined : MOST_OUTPUTS;
  const context = await LlamaContext.create(model, { size, batchSize: Math.max(...batches), maxOutputs, embedding });
  const text = model.tokenize(TEXT, { addSpecial: true });
  const results: number[][] = [];
  const times: number[] = [];
  let position = 0;
  for (const length of batches) {
    const tokens = Array.from({ length }, (_, index) => text[(position + index) % text.length]);
    const outputs = embedding || position === 0 ? length : Math.min(length, COMPARED_OUTPUTS);
    const start = performance.now();
    await context.decode(tokens, position, { outputs });
    times.push((performance.now() - start) / length);
    if (embedding) {
      results.push(sampleOf(await context.pooledEmbedding()));
      context.clear();
    } else {
      const rows = Array.from({ length: outputs }, (_, output) => context.logits(output));
      results.push(rows.slice(-COMPARED_OUTPUTS).flatMap(sampleOf));
      position += length;
    }
  }
  await context.free();
  const [reading, writing] = times.slice(-2);
  return { results, reading, writing };
}

/** The most that two trials differ in any batch, as a share of the length of the first one's results. */
export function difference(expected: Trial['results'], actual: Trial['results']): number {
  const shares = expected.map((values, batch) => {
    const distance = Math.hypot(...values.map((value, index) => value - actual[batch][index]));
    return distance === 0 ? 0 : distance / Math.hypot(...values);
  });
  return Math.max(...shares);
}

/** Evenly spaced values, less their mean. A level that all logits share says nothing, and would hide a fault. */
export function sampleOf(row: Float32Array): number[] {
  const step = Math.ceil(row.length / SAMPLE_LENGTH);
  // Some models rule tokens out with minus infinity.
  const values = Array.from(row.filter((value, index) => index % step === 0 && value !== -Infinity));
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  return values.map((value) => value - mean);
}
