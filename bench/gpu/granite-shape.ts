import { GGMLQuantizationType } from '@huggingface/gguf';
import { encodeGguf, float32, string, type Tensor, uint32, valueCount } from '../../scripts/models/gguf-writer.js';
import { ARCHITECTURES } from '../../scripts/models/random-architectures.js';

export const GRANITE = { layers: 28, embedding: 1024, feedForward: 2048, heads: 16, kvHeads: 4, headSize: 64 };
const VOCABULARY = 100_352;
/** Every matrix repeats these. Their count is a prime, so no two rows are alike. */
const WEIGHTS = new Float32Array(1_000_003).map((_, index) => Math.sin(index * index) / 32);

/** A GGUF with the graph and the sizes of Granite 4.0 350M at Q8_0. Its weights are noise, and it has no tokeniser. */
export function graniteShape(layers: number): Iterable<Buffer> {
  const { block } = ARCHITECTURES.qwen3(GRANITE);
  const shapes: Record<string, number[]> = {
    token_embd: [GRANITE.embedding, VOCABULARY],
    output_norm: [GRANITE.embedding],
  };
  for (let layer = 0; layer < layers; layer++) {
    const { attn_q_norm, attn_k_norm, ...granite } = block(layer);
    for (const [name, shape] of Object.entries(granite)) shapes[`blk.${layer}.${name}`] = shape;
  }
  const metadata = {
    'general.architecture': string('granite'),
    'tokenizer.ggml.model': string('none'),
    'granite.vocab_size': uint32(VOCABULARY),
    'granite.context_length': uint32(32_768),
    'granite.block_count': uint32(layers),
    'granite.embedding_length': uint32(GRANITE.embedding),
    'granite.feed_forward_length': uint32(GRANITE.feedForward),
    'granite.attention.head_count': uint32(GRANITE.heads),
    'granite.attention.head_count_kv': uint32(GRANITE.kvHeads),
    'granite.attention.layer_norm_rms_epsilon': float32(1e-5),
    'granite.attention.scale': float32(1 / 64),
    'granite.embedding_scale': float32(12),
    'granite.residual_scale': float32(0.263),
    'granite.logit_scale': float32(4),
  };
  return encodeGguf(metadata, Object.entries(shapes).map(tensorOf));
}

function tensorOf([name, shape]: [string, number[]], nth: number): Tensor {
  const isNorm = shape.length === 1;
  const values = (): Float32Array => {
    const all = new Float32Array(valueCount(shape));
    for (let at = 0; at < all.length; at++) all[at] = isNorm ? 1 : WEIGHTS[(at + 7919 * nth) % WEIGHTS.length];
    return all;
  };
  return { name: `${name}.weight`, shape, type: GGMLQuantizationType[isNorm ? 'F32' : 'Q8_0'], values };
}
