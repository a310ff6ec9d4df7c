/**
 * A model of a megabyte or so, for comparing a GPU with the CPU. It has a layer for each tensor type of a real model,
 * and its matrices are rows cut from that model, so it runs the same shaders on the same kind of numbers. Its
 * architecture is Qwen3's, whose norms keep attention soft at any scale of weights, so that rounding stays small.
 */
import { type GgufTensor, readBytes, readTensors } from '../../src/store/gguf/read-gguf.js';
import { tensorSize } from '../../src/store/gguf/tensor-size.js';

/** Of every matrix in both directions, and of the vocabulary. It is a whole number of any type's blocks. */
export const WIDTH = 256;
const MATRICES = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
const HEAD_SIZES = [64, 128, 256];
const F32 = 0;
const NOT_WEIGHTS = [24, 25, 26, 27, 28]; // integers, and doubles

const GGUF = { version: 3, alignment: 32, uint32: 4, float32: 6, string: 8 };

interface Tensor {
  readonly name: string;
  readonly type: number;
  readonly shape: readonly number[];
  readonly bytes: Uint8Array;
}

export async function probeModel(files: readonly Blob[], realHeadSize: number): Promise<Uint8Array> {
  const headSize = HEAD_SIZES.includes(realHeadSize) ? realHeadSize : HEAD_SIZES[0];
  const samples = await Promise.all((await largestOfEachType(files)).map(sampleOf));
  const ones = (name: string, length: number): Tensor => {
    return { name, type: F32, shape: [length], bytes: new Uint8Array(new Float32Array(length).fill(1).buffer) };
  };
  const tensors = [
    samples[0]('token_embd', MATRICES.length),
    ones('output_norm', WIDTH),
    ...samples.flatMap((matrix, layer) => [
      ...MATRICES.map((name, index) => matrix(`blk.${layer}.${name}`, index)),
      ...['attn_norm', 'ffn_norm'].map((name) => ones(`blk.${layer}.${name}`, WIDTH)),
      ...['attn_q_norm', 'attn_k_norm'].map((name) => ones(`blk.${layer}.${name}`, headSize)),
    ]),
  ];
  const metadata = {
    'general.architecture': 'qwen3',
    'tokenizer.ggml.model': 'none',
    'qwen3.vocab_size': WIDTH,
    'qwen3.context_length': WIDTH,
    'qwen3.embedding_length': WIDTH,
    'qwen3.feed_forward_length': WIDTH,
    'qwen3.block_count': samples.length,
    'qwen3.attention.head_count': WIDTH / headSize,
    'qwen3.attention.layer_norm_rms_epsilon': 1e-6,
  };
  return new Uint8Array(await encodeGguf(metadata, tensors).arrayBuffer());
}

/** The largest of all comes first. */
async function largestOfEachType(files: readonly Blob[]): Promise<(GgufTensor & { file: Blob })[]> {
  const lists = await Promise.all(files.map(async (file) => (await readTensors(file)).map((t) => ({ ...t, file }))));
  return lists
    .flat()
    .filter(({ name, type }) => name.endsWith('.weight') && !name.includes('norm') && !NOT_WEIGHTS.includes(type))
    .filter(({ weights }) => weights >= WIDTH)
    .sort((a, b) => b.weights - a.weights)
    .filter(({ type }, index, all) => all.findIndex((other) => other.type === type) === index);
}

/** Gives a function that makes the nth square matrix from a tensor's middle rows. A small tensor's rows repeat. */
async function sampleOf({ file, type, weights, start }: GgufTensor & { file: Blob }) {
  const rowBytes = tensorSize(type, WIDTH);
  const available = Math.floor(weights / WIDTH);
  const rows = Math.min(available, (MATRICES.length + 1) * WIDTH);
  const from = start + Math.floor((available - rows) / 2) * rowBytes;
  const sample = await readBytes(file, 'The model', from, from + rows * rowBytes);
  return (name: string, nth: number): Tensor => {
    const bytes = new Uint8Array(WIDTH * rowBytes).map(
      (_, at, { length }) => sample[(nth * length + at) % sample.length],
    );
    return { name, type, shape: [WIDTH, WIDTH], bytes };
  };
}

/** Each tensor's size is a multiple of the alignment already. */
function encodeGguf(metadata: Record<string, string | number>, tensors: readonly Tensor[]): Blob {
  const word = (value: number) => Uint32Array.of(value);
  const size = (value: number) => Uint32Array.of(value, 0);
  const text = (ascii: string): BlobPart[] => [size(ascii.length), ascii];
  const header: BlobPart[] = ['GGUF', word(GGUF.version), size(tensors.length), size(Object.keys(metadata).length)];
  for (const [key, value] of Object.entries(metadata)) {
    header.push(...text(key));
    if (typeof value === 'string') header.push(word(GGUF.string), ...text(value));
    else if (Number.isInteger(value)) header.push(word(GGUF.uint32), word(value));
    else header.push(word(GGUF.float32), Float32Array.of(value));
  }
  let offset = 0;
  for (const { name, type, shape, bytes } of tensors) {
    header.push(...text(`${name}.weight`), word(shape.length), ...shape.map(size), word(type), size(offset));
    offset += bytes.length;
  }
  const padding = new Uint8Array(-new Blob(header).size & (GGUF.alignment - 1));
  return new Blob([...header, padding, ...tensors.map(({ bytes }) => bytes as BlobPart)]);
}
