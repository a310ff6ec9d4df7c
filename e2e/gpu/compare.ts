// For a worker: runs a model on the CPU and on the GPU, and says how far apart they are.
import { findFaultByProbe } from '../../worker/gpu/check.js';
import { Gpu } from '../../worker/gpu/gpu.js';
import { type ContextOptions, LlamaContext } from '../../worker/llama/context.js';
import { readableBytes, type VirtualFile } from '../../worker/llama/files.js';
import { LlamaModel } from '../../worker/llama/model.js';
import { Projector } from '../../worker/llama/projector.js';
import type { RuntimeOptions } from '../../worker/llama/runtime.js';

/** Each continues the text of those before it, or is a text of its own for an embedding model. */
const BATCHES = [64, 13, 5, 4, 3, 2, 1];
const BATCH_SIZE = 128;
const MOST_OUTPUTS = 5;
const TEXT = `When the ferry is late, Ines rings the school and then walks up to the bakery, where bread costs 2.40 a loaf.
{"name": "get_weather", "arguments": {"city": "Zagreb"}} She has lived on the island since 1998, and knows every
skipper by name. In winter there are only two crossings a day, and none at all when the wind is from the north.`;
const PICTURE = { width: 96, height: 48, rgb: new Uint8Array(96 * 48 * 3).map((_, at) => (at * at) % 251) };

export interface Subject {
  readonly url: string;
  /** The text then follows an image. */
  readonly projector?: string;
  readonly embedding?: ContextOptions['embedding'];
  /** They take the place of the text. Those that the batches do not need are read first. */
  readonly tokens?: readonly number[];
  readonly isFused?: boolean;
}

/** By the size of the batch: the distance of its worst row from the CPU's, as a share of that row's spread. */
export async function compare(options: RuntimeOptions, subject: Subject): Promise<Record<number, number>> {
  const { runtime, gpu } = await Gpu.start(options, subject);
  const file = await fetchFile(subject.url);
  const expected = await rowsOf(await LlamaModel.load(runtime, [file]), subject);
  const actual = await rowsOf(await LlamaModel.load(runtime, [file], gpu), subject);
  const errors = expected.map((rows, batch) => Math.max(...rows.map((row, at) => errorOf(row, actual[batch][at]))));
  return Object.fromEntries(BATCHES.map((size, batch) => [size, errors[batch]]));
}

/** What the check says of a model that is too large for the CPU. */
export async function probe(options: RuntimeOptions, url: string): Promise<string | undefined> {
  const { runtime, gpu } = await Gpu.start(options);
  const model = await LlamaModel.load(runtime, [await fetchFile(url)], gpu);
  return findFaultByProbe(model, [await (await fetch(url)).blob()], 64);
}

async function fetchFile(url: string): Promise<VirtualFile> {
  return readableBytes(new Uint8Array(await (await fetch(url)).arrayBuffer()));
}

async function rowsOf(model: LlamaModel, { projector, embedding, tokens }: Subject): Promise<Float32Array[][]> {
  const maxOutputs = embedding ? undefined : MOST_OUTPUTS;
  const context = await LlamaContext.create(model, {
    size: tokens?.length ?? 512,
    batchSize: BATCH_SIZE,
    maxOutputs,
    embedding,
  });
  let position = projector ? await readPicture(await Projector.load(model, await fetchFile(projector)), context) : 0;
  const text = tokens ? [...tokens] : model.tokenize(`${TEXT} ${TEXT}`, { addSpecial: true });
  const lead = tokens ? text.splice(0, text.length - BATCHES.reduce((sum, size) => sum + size)) : [];
  while (lead.length > 0) {
    const batch = lead.splice(0, BATCH_SIZE);
    await context.decode(batch, position, { outputs: 0 });
    position += batch.length;
  }
  const rows: Float32Array[][] = [];
  for (const size of BATCHES) {
    const outputs = Math.min(size, maxOutputs ?? size);
    await context.decode(text.splice(0, size), position, { outputs });
    if (embedding) rows.push([await context.pooledEmbedding()]);
    else {
      rows.push(Array.from({ length: outputs }, (_, output) => context.logits(output).slice()));
      position += size;
    }
  }
  return rows;
}

/** Gives the position after it. */
async function readPicture(projector: Projector, context: LlamaContext): Promise<number> {
  let position = 0;
  for (const chunk of (await projector.tile(PICTURE))?.chunks ?? []) {
    if ('text' in chunk) continue;
    await projector.decodeTile(context, chunk.address, position);
    position += chunk.positions;
  }
  if (position === 0) throw new Error('The picture has no tiles.');
  return position;
}

function errorOf(expected: Float32Array, actual: Float32Array): number {
  const mean = expected.reduce((sum, value) => sum + value, 0) / expected.length;
  const distance = expected.reduce((sum, value, at) => sum + (value - actual[at]) ** 2, 0);
  return Math.sqrt(distance / expected.reduce((sum, value) => sum + (value - mean) ** 2, 0));
}
