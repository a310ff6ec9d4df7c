import { GGMLQuantizationType } from '@huggingface/gguf';
import { cachedFile } from '../../scripts/models/cache.js';
import { array, bool, encodeGguf, float32, string, uint32, valueCount } from '../../scripts/models/gguf-writer.js';

const WIDTH = 32;
const PATCH = 8;
const PATCHES_A_SIDE = 8;
const POOLING = 2;
/** The embedding length of the random-weight models. */
const MODEL_WIDTH = 64;

export const IMAGE_TOKENS = (PATCHES_A_SIDE / POOLING) ** 2;

/** The path of a one-layer projector of Gemma 3's kind, with weights that are only noise. */
export function randomProjector(): Promise<string> {
  const thrice = (value: number) => array([value, value, value].map(float32));
  const metadata = {
    'general.architecture': string('clip'),
    'clip.projector_type': string('gemma3'),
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
    'v.patch_embd': [PATCH, PATCH, 3, WIDTH],
    'v.position_embd': [WIDTH, PATCHES_A_SIDE ** 2],
    'v.blk.0.ln1': [WIDTH],
    'v.blk.0.ln2': [WIDTH],
    ...Object.fromEntries(['q', 'k', 'v', 'out'].map((name) => [`v.blk.0.attn_${name}`, [WIDTH, WIDTH]])),
    'v.blk.0.ffn_up': [WIDTH, 2 * WIDTH],
    'v.blk.0.ffn_down': [2 * WIDTH, WIDTH],
    'mm.soft_emb_norm': [WIDTH],
    'mm.input_projection': [MODEL_WIDTH, WIDTH],
  };
  const tensors = Object.entries(shapes).map(([name, shape]) => ({
    name: `${name}.weight`,
    shape,
    type: GGMLQuantizationType.F32 as const,
    values: () => new Float32Array(valueCount(shape)).map((_, i) => (shape.length === 1 ? 1 : Math.sin(i * i) / 4)),
  }));
  return cachedFile('random-projector.gguf', () => encodeGguf(metadata, tensors));
}
