import { array, int32, type Metadata, uint32 } from './gguf-writer.js';

interface Sizes {
  readonly layers: number;
  readonly embedding: number;
  readonly feedForward: number;
  readonly heads: number;
  readonly kvHeads: number;
  readonly headSize: number;
}

type Shapes = Record<string, number[]>;

interface Design {
  /** What the architecture adds to the usual parameters, without its name in front. */
  readonly parameters?: Metadata;
  readonly outputNorm?: string;
  block(layer: number): Shapes;
}

/** Far shorter than any test's prompt. */
const SLIDING_WINDOW = 16;
const CONVOLUTION_LENGTH = 3;
const EXPERTS = 4;

/** One architecture for each way in which llama.cpp keeps what a model has read. */
export const ARCHITECTURES = {
  /** Plain attention. */
  qwen3: (sizes: Sizes): Design => ({ block: () => ({ ...norms(sizes), ...attention(sizes), ...feedForward(sizes) }) }),

  /** The same, with a mixture of experts. */
  qwen3moe: (sizes: Sizes): Design => ({
    parameters: {
      expert_count: uint32(EXPERTS),
      expert_used_count: uint32(EXPERTS / 2),
      expert_feed_forward_length: uint32(sizes.feedForward),
    },
    block: () => ({
      ...norms(sizes),
      ...attention(sizes),
      ffn_gate_inp: [sizes.embedding, EXPERTS],
      ...Object.fromEntries(
        Object.entries(feedForward(sizes)).map(([name, shape]) => [`${name}_exps`, [...shape, EXPERTS]]),
      ),
    }),
  }),

  /** A hybrid: every other layer has a recurrent state in the place of attention. */
  lfm2(sizes: Sizes): Design {
    const { layers, embedding, kvHeads } = sizes;
    const isRecurrent = (layer: number): boolean => layer % 2 === 0;
    const convolution = {
      'shortconv.conv': [CONVOLUTION_LENGTH, embedding],
      'shortconv.in_proj': [embedding, 3 * embedding],
      'shortconv.out_proj': [embedding, embedding],
    };
    const headCounts = Array.from({ length: layers }, (_, layer) => uint32(isRecurrent(layer) ? 0 : kvHeads));
    return {
      parameters: { 'attention.head_count_kv': array(headCounts), 'shortconv.l_cache': uint32(CONVOLUTION_LENGTH) },
      outputNorm: 'token_embd_norm',
      block: (layer) => ({
        attn_norm: [embedding],
        ffn_norm: [embedding],
        ...(isRecurrent(layer) ? convolution : { ...norms(sizes), ...attention(sizes) }),
        ...feedForward(sizes),
      }),
    };
  },

  /** Every other layer sees only a sliding window. */
  gemma3: (sizes: Sizes): Design => ({
    parameters: { 'attention.sliding_window': uint32(SLIDING_WINDOW), 'attention.sliding_window_pattern': uint32(2) },
    block: () => ({
      ...norms(sizes),
      post_attention_norm: [sizes.embedding],
      post_ffw_norm: [sizes.embedding],
      ...attention(sizes),
      ...feedForward(sizes),
    }),
  }),

  /** M-RoPE: an image's tokens have a row and a column, and take fewer positions than there are tokens. */
  qwen3vl: (sizes: Sizes): Design => ({
    ...ARCHITECTURES.qwen3(sizes),
    parameters: { 'rope.dimension_sections': array([6, 5, 5, 0].map((part) => int32((part * sizes.headSize) / 32))) },
  }),
};

export type Architecture = 'qwen3' | 'qwen3moe' | 'lfm2' | 'gemma3' | 'qwen3vl';

function norms({ embedding, headSize }: Sizes): Shapes {
  return { attn_norm: [embedding], attn_q_norm: [headSize], attn_k_norm: [headSize], ffn_norm: [embedding] };
}

function attention({ embedding, heads, kvHeads, headSize }: Sizes): Shapes {
  return {
    attn_q: [embedding, heads * headSize],
    attn_output: [heads * headSize, embedding],
    attn_k: [embedding, kvHeads * headSize],
    attn_v: [embedding, kvHeads * headSize],
  };
}

function feedForward({ embedding, feedForward }: Sizes): Shapes {
  return { ffn_gate: [embedding, feedForward], ffn_up: [embedding, feedForward], ffn_down: [feedForward, embedding] };
}
