import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GGMLFileQuantizationType, GGMLQuantizationType } from '@huggingface/gguf';
import { encodeGguf, float32, type Metadata, string, type Tensor, uint32, valueCount } from './gguf-writer.js';
import { listTensors, type StoredTensor } from './safetensors.js';
import { readTokenizer, type TokenizerOptions } from './tokenizer.js';

export const WEIGHT_TYPES = ['Q8_0', 'F32'] as const;
export type WeightType = (typeof WEIGHT_TYPES)[number];

interface Options extends TokenizerOptions {
  name: string;
  weights: WeightType;
  /** Gets the share of the weights that has been read, from 0 to 1. */
  onProgress?(share: number): void;
}

interface LlamaConfig {
  hidden_size: number;
  intermediate_size: number;
  max_position_embeddings: number;
  num_attention_heads: number;
  num_hidden_layers: number;
  num_key_value_heads: number;
  rms_norm_eps: number;
  rope_theta: number;
}

/** A dense Granite is a Llama with four more factors. */
interface GraniteConfig extends LlamaConfig {
  attention_multiplier: number;
  embedding_multiplier: number;
  logits_scaling: number;
  residual_multiplier: number;
}

const GGUF_NAMES: Record<string, string> = {
  embed_tokens: 'token_embd',
  norm: 'output_norm',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  'self_attn.q_proj': 'attn_q',
  'self_attn.k_proj': 'attn_k',
  'self_attn.v_proj': 'attn_v',
  'self_attn.o_proj': 'attn_output',
  'mlp.gate_proj': 'ffn_gate',
  'mlp.up_proj': 'ffn_up',
  'mlp.down_proj': 'ffn_down',
  'shared_mlp.output_linear': 'ffn_down',
};

/** The bytes of a GGUF file, from a folder that holds a Llama or a dense Granite as Transformers saves it. */
export function convertToGguf(folder: string, options: Options): Generator<Buffer> {
  const config: LlamaConfig = JSON.parse(readFileSync(join(folder, 'config.json'), 'utf8'));
  const tensors = listTensors(join(folder, 'model.safetensors'))
    .flatMap(splitFused)
    .map((tensor) => convertTensor(tensor, config, options.weights));
  const metadata = { ...describe(config, options), ...readTokenizer(folder, options).metadata };
  return encodeGguf(metadata, withProgress(tensors, options));
}

function withProgress(tensors: readonly Tensor[], { onProgress }: Options): Tensor[] {
  const total = tensors.reduce((sum, { shape }) => sum + valueCount(shape), 0);
  let done = 0;
  return tensors.map((tensor) => ({
    ...tensor,
    values() {
      const values = tensor.values();
      done += values.length;
      onProgress?.(done / total);
      return values;
    },
  }));
}

function describe(config: LlamaConfig | GraniteConfig, { name, weights }: Options): Metadata {
  const isGranite = 'logits_scaling' in config;
  const architecture = isGranite ? 'granite' : 'llama';
  const parameters: Metadata = {
    context_length: uint32(config.max_position_embeddings),
    block_count: uint32(config.num_hidden_layers),
    embedding_length: uint32(config.hidden_size),
    feed_forward_length: uint32(config.intermediate_size),
    'attention.head_count': uint32(config.num_attention_heads),
    'attention.head_count_kv': uint32(config.num_key_value_heads),
    'attention.layer_norm_rms_epsilon': float32(config.rms_norm_eps),
    'rope.freq_base': float32(config.rope_theta),
    ...(isGranite && {
      'attention.scale': float32(config.attention_multiplier),
      embedding_scale: float32(config.embedding_multiplier),
      logit_scale: float32(config.logits_scaling),
      residual_scale: float32(config.residual_multiplier),
    }),
  };
  return {
    'general.architecture': string(architecture),
    'general.name': string(name),
    'general.file_type': uint32(GGMLFileQuantizationType[weights]),
    ...Object.fromEntries(Object.entries(parameters).map(([key, value]) => [`${architecture}.${key}`, value])),
  };
}

/** Granite keeps the rows of the gate projection and then those of the up projection in one tensor. */
function splitFused(tensor: StoredTensor): StoredTensor[] {
  const fused = 'shared_mlp.input_linear';
  if (!tensor.name.includes(fused)) return [tensor];
  const shape = [tensor.shape[0] / 2, tensor.shape[1]];
  const count = valueCount(shape);
  return ['mlp.gate_proj', 'mlp.up_proj'].map((part, half) => ({
    name: tensor.name.replace(fused, part),
    shape,
    read: () => tensor.read().subarray(half * count, (half + 1) * count),
  }));
}

function convertTensor({ name, shape, read }: StoredTensor, config: LlamaConfig, weights: WeightType): Tensor {
  const [, layer, part] = name.match(/^model\.(?:layers\.(\d+)\.)?(.+)\.weight$/) ?? [];
  const role = GGUF_NAMES[part];
  if (!role) throw new Error(`${name} is not a tensor of a Llama or a dense Granite.`);
  const headSize = config.hidden_size / config.num_attention_heads;
  const isRotated = role === 'attn_q' || role === 'attn_k';
  return {
    name: layer ? `blk.${layer}.${role}.weight` : `${role}.weight`,
    shape: shape.toReversed(),
    type: GGMLQuantizationType[shape.length === 1 ? 'F32' : weights],
    values: isRotated ? () => interleaveHalves(read(), config.hidden_size, headSize) : read,
  };
}

/** Transformers' rotary embedding pairs a head's row i with row i + half; llama.cpp's pairs neighbours. */
function interleaveHalves(values: Float32Array, rowLength: number, headSize: number): Float32Array {
  const output = new Float32Array(values.length);
  for (let row = 0; row < values.length / rowLength; row++) {
    const inHead = row % headSize;
    const source = row - inHead + (inHead >> 1) + (inHead & 1) * (headSize / 2);
    output.set(values.subarray(source * rowLength, (source + 1) * rowLength), row * rowLength);
  }
  return output;
}
