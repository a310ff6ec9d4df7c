// Measurements that need llama.cpp's logits, and so run on a bare engine.
import { Likelihood } from '../../worker/decode/likelihood.js';
import { KERNELS_ADDRESS } from '../../worker/kernels/install.js';
import { LlamaContext } from '../../worker/llama/context.js';
import { readableBytes } from '../../worker/llama/files.js';
import { LlamaModel } from '../../worker/llama/model.js';
import type { Runtime } from '../../worker/llama/runtime.js';
import { median } from '../statistics.js';

const BATCH = 32;
const ROUNDS = 25;

async function load(runtime: Runtime, modelUrl: string, size: number) {
  const bytes = new Uint8Array(await (await fetch(modelUrl)).arrayBuffer());
  const model = await LlamaModel.load(runtime, [readableBytes(bytes)]);
  return { model, context: await LlamaContext.create(model, { size, batchSize: BATCH }) };
}

export interface StepTimes {
  readonly early: number;
  readonly batchOf8: number;
  readonly late: number;
}

/** Milliseconds for a step after 30 tokens, for a batch of 8 there with all its logits, and for a step after 2,000. */
export async function timeSteps(runtime: Runtime, modelUrl: string): Promise<StepTimes> {
  const { model, context } = await load(runtime, modelUrl, 2304);
  const long = await LlamaContext.create(model, { size: 2304, batchSize: 128, maxOutputs: 1 });
  const tokens = (count: number): number[] => Array.from({ length: count }, (_, index) => 1000 + index);
  await context.decode(tokens(30), 0, { outputs: 0 });
  for (let at = 0; at < 2000; at += 125) await long.decode(tokens(125), at, { outputs: 0 });

  async function time(on: LlamaContext, count: number, position: number): Promise<number> {
    const start = performance.now();
    await on.decode(tokens(count), position, { outputs: count });
    on.truncate(position);
    return performance.now() - start;
  }
  // The three take turns, so that other work on the machine slows them alike.
  const rounds: number[][] = [];
  while (rounds.length < ROUNDS)
    rounds.push([await time(context, 1, 30), await time(context, 8, 30), await time(long, 1, 2000)]);
  const [early, batchOf8, late] = [0, 1, 2].map((index) => median(rounds.map((round) => round[index])));
  return { early, batchOf8, late };
}

/** Each token's surprise in nats, with toolmask's kernels and then with llama.cpp's own, which are stock wllama's. */
export async function surprises(runtime: Runtime, modelUrl: string, text: string, count: number): Promise<number[][]> {
  const { model, context } = await load(runtime, modelUrl, count);
  const tokens = model.tokenize(text).slice(0, count + 1);
  const sides: number[][] = [];
  for (const kernels of [runtime.heap.int(KERNELS_ADDRESS), 0]) {
    runtime.heap.setInt(KERNELS_ADDRESS, kernels);
    context.clear();
    const side: number[] = [];
    for (let at = 0; at < count; at += BATCH) {
      await context.decode(tokens.slice(at, at + BATCH), at, { outputs: BATCH });
      for (let row = 0; row < BATCH; row++)
        side.push(-Math.log(new Likelihood(context.logits(row)).of(tokens[at + row + 1])));
    }
    sides.push(side);
  }
  return sides;
}
