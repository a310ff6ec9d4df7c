import { GGMLQuantizationType } from '@huggingface/gguf';
import {
  encodeGguf,
  float32,
  type Metadata,
  string,
  type Tensor,
  uint32,
  valueCount,
} from '../../scripts/models/gguf-writer.js';
import { ARCHITECTURES } from '../../scripts/models/random-architectures.js';

export const GRANITE = {
  layers: 28,
  embedding: 1024,
  feedForward: 2048,
  heads: 16,
  kvHeads: 4,
  headSize: 64,
  vocabulary: 100_352,
};
/** Every matrix repeats these. Their count is a prime, so no two rows are alike. */
const WEIGHTS = new Float32Array(1_000_003).map((_, index) => Math.sin(index * index));

export interface Changes {
  readonly sizes?: Partial<typeof GRANITE>;
  readonly metadata?: Metadata;
  /** The shapes of further tensors. */
  readonly shapes?: Record<string, number[]>;
  readonly hasBiases?: boolean;
}

/** A GGUF with the graph and the sizes of Granite 4.0 350M at Q8_0. Its weights are noise, and it has no tokeniser. */
export function graniteShape(layers: number, changes: Changes = {}): Iterable<Buffer> {
  const sizes = { ...GRANITE, ...changes.sizes };
  const { attn_q_norm, attn_k_norm, ...block } = ARCHITECTURES.qwen3(sizes).block(0);
  const shapes: Record<string, number[]> = {
    'token_embd.weight': [sizes.embedding, sizes.vocabulary],
    'output_norm.weight': [sizes.embedding],
    ...changes.shapes,
  };
  for (let layer = 0; layer < layers; layer++) {
    for (const [name, shape] of Object.entries(block)) {
      shapes[`blk.${layer}.${name}.weight`] = shape;
      if (changes.hasBiases && shape.length > 1) shapes[`blk.${layer}.${name}.bias`] = [shape[1]];
    }
  }
  const metadata = {
    'general.architecture': string('granite'),
    'tokenizer.ggml.model': string('none'),
    'granite.vocab_size': uint32(sizes.vocabulary),
    'granite.context_length': uint32(32_768),
    'granite.block_count': uint32(layers),
    'granite.embedding_length': uint32(sizes.embedding),
    'granite.feed_forward_length': uint32(sizes.feedForward),
    'granite.attention.head_count': uint32(sizes.heads),
    'granite.attention.head_count_kv': uint32(sizes.kvHeads),
    'granite.attention.key_length': uint32(sizes.headSize),
    'granite.attention.value_length': uint32(sizes.headSize),
    'granite.attention.layer_norm_rms_epsilon': float32(1e-5),
    'granite.attention.scale': float32(1 / 64),
    'granite.embedding_scale': float32(12),
    'granite.residual_scale': float32(0.263),
    'granite.logit_scale': float32(4),
    ...changes.metadata,
  };
  return encodeGguf(metadata, Object.entries(shapes).map(tensorOf));
}

function tensorOf([name, shape]: [string, number[]], nth: number): Tensor {
  const isRow = shape.length === 1;
  const middle = isRow && name.endsWith('weight') ? 1 : 0;
  const spread = isRow ? 1 / 4 : 1 / Math.sqrt(shape[0]);
  const values = (): Float32Array => {
    const all = new Float32Array(valueCount(shape));
    for (let at = 0; at < all.length; at++) all[at] = middle + spread * WEIGHTS[(at + 7919 * nth) % WEIGHTS.length];
    return all;
  };
  return { name, shape, type: GGMLQuantizationType[isRow ? 'F32' : 'Q8_0'], values };
}
