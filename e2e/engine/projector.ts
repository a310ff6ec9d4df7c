import { GGMLQuantizationType } from '@huggingface/gguf';
import { cachedFile } from '../../scripts/models/cache.js';
import { array, bool, encodeGguf, float32, string, uint32, valueCount } from '../../scripts/models/gguf-writer.js';

const WIDTH = 32;
const PATCH = 8;
const PATCHES_A_SIDE = 8;
const POOLING = 2;
/** The embedding length of the random-weight models. */
const MODEL_WIDTH = 64;
const MERGED_WIDTH = WIDTH * POOLING ** 2;

export const IMAGE_TOKENS = (PATCHES_A_SIDE / POOLING) ** 2;

const KINDS = {
  /** Every image has the same size, and its tokens attend to each other in both directions. */
  gemma3: {
    'v.position_embd.weight': [WIDTH, PATCHES_A_SIDE ** 2],
    'mm.soft_emb_norm.weight': [WIDTH],
    'mm.input_projection.weight': [MODEL_WIDTH, WIDTH],
  },
  /** An image keeps its shape, and its tokens have a row and a column. It is for a model with M-RoPE. */
  qwen2vl_merger: {
    'v.patch_embd.weight.1': [PATCH, PATCH, 3, WIDTH],
    ...Object.fromEntries(['q', 'k', 'v'].map((name) => [`v.blk.0.attn_${name}.bias`, [WIDTH]])),
    'mm.0.weight': [MERGED_WIDTH, MERGED_WIDTH],
    'mm.0.bias': [MERGED_WIDTH],
    'mm.2.weight': [MERGED_WIDTH, MODEL_WIDTH],
    'mm.2.bias': [MODEL_WIDTH],
  },
};

/** The path of a one-layer projector, with weights that are only noise. */
export function randomProjector(kind: keyof typeof KINDS = 'gemma3'): Promise<string> {
  const thrice = (value: number) => array([value, value, value].map(float32));
  const metadata = {
    'general.architecture': string('clip'),
    'clip.projector_type': string(kind),
    'clip.has_vision_encoder': bool(true),
    'clip.use_gelu': bool(true),
    'clip.vision.image_size': uint32(PATCH * PATCHES_A_SIDE),
    'clip.vision.patch_size': uint32(PATCH),
    'clip.vision.embedding_length': uint32(WIDTH),
    'clip.vision.feed_forward_length': uint32(2 * WIDTH),
    'clip.vision.projection_dim': uint32(MODEL_WIDTH),
    'clip.vision.block_count': uint32(1),
    'clip.vision.attention.head_count': uint32(1),
    'clip.vision.attention.layer_norm_epsilon': float32(1e-6),
    'clip.vision.projector.scale_factor': uint32(POOLING),
    'clip.vision.image_mean': thrice(0.5),
    'clip.vision.image_std': thrice(0.5),
  };
  const shapes = {
    'v.patch_embd.weight': [PATCH, PATCH, 3, WIDTH],
    'v.blk.0.ln1.weight': [WIDTH],
    'v.blk.0.ln2.weight': [WIDTH],
    ...Object.fromEntries(['q', 'k', 'v', 'out'].map((name) => [`v.blk.0.attn_${name}.weight`, [WIDTH, WIDTH]])),
    'v.blk.0.ffn_up.weight': [WIDTH, 2 * WIDTH],
    'v.blk.0.ffn_down.weight': [2 * WIDTH, WIDTH],
    ...KINDS[kind],
  };
  const tensors = Object.entries(shapes).map(([name, shape]) => {
    const isNorm = shape.length === 1 && name.endsWith('weight');
    const values = () => new Float32Array(valueCount(shape)).map((_, i) => (isNorm ? 1 : Math.sin(i * i) / 4));
    return { name, shape, type: GGMLQuantizationType.F32 as const, values };
  });
  return cachedFile(`random-projector-${kind}.gguf`, () => encodeGguf(metadata, tensors));
}
