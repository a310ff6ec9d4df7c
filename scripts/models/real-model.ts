import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { GGMLFileQuantizationType, GGMLQuantizationType } from '@huggingface/gguf';
import { cachedFile } from './cache.js';
import { encodeGguf, float32, type Metadata, string, type Tensor, uint32 } from './gguf-writer.js';
import { listTensors, type StoredTensor } from './safetensors.js';
import { readTokenizer } from './tokenizer.js';

export const MODEL_SIZES = ['135M', '360M', '1.7B'] as const;
export type ModelSize = (typeof MODEL_SIZES)[number];

export const WEIGHT_TYPES = ['Q8_0', 'F32'] as const;
type WeightType = (typeof WEIGHT_TYPES)[number];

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
};

/** The path of SmolLM2-Instruct as a GGUF, converted from its publisher's weights on the Hugging Face Hub. */
export function realModel(size: ModelSize = '135M', weights: WeightType = 'Q8_0'): Promise<string> {
  const name = `SmolLM2-${size}-Instruct`;
  return cachedFile(`${name}-${weights}.gguf`, async () => {
    const files = ['config.json', 'model.safetensors', 'tokenizer.json', 'tokenizer_config.json'];
    const [configPath, weightsPath] = await Promise.all(files.map((file) => download(`HuggingFaceTB/${name}`, file)));
    const config: LlamaConfig = JSON.parse(readFileSync(configPath, 'utf8'));
    const tokenizer = readTokenizer(dirname(configPath), { preTokenizer: 'smollm' });
    const tensors = listTensors(weightsPath).map((tensor) => convertTensor(tensor, config, weights));
    return encodeGguf({ ...describe(name, config, weights), ...tokenizer.metadata }, tensors);
  });
}

function download(repository: string, file: string): Promise<string> {
  return cachedFile(`${repository}/${file}`, async () => {
    const url = `https://huggingface.co/${repository}/resolve/main/${file}`;
    console.error(`Downloading ${url}`);
    const response = await fetch(url);
    if (!response.ok || !response.body) throw new Error(`${url} answered ${response.status}.`);
    return response.body;
  });
}

function describe(name: string, config: LlamaConfig, weights: WeightType): Metadata {
  return {
    'general.architecture': string('llama'),
    'general.name': string(name),
    'general.file_type': uint32(GGMLFileQuantizationType[weights]),
    'llama.context_length': uint32(config.max_position_embeddings),
    'llama.block_count': uint32(config.num_hidden_layers),
    'llama.embedding_length': uint32(config.hidden_size),
    'llama.feed_forward_length': uint32(config.intermediate_size),
    'llama.attention.head_count': uint32(config.num_attention_heads),
    'llama.attention.head_count_kv': uint32(config.num_key_value_heads),
    'llama.attention.layer_norm_rms_epsilon': float32(config.rms_norm_eps),
    'llama.rope.freq_base': float32(config.rope_theta),
  };
}

function convertTensor({ name, shape, read }: StoredTensor, config: LlamaConfig, weights: WeightType): Tensor {
  const [, layer, part] = name.match(/^model\.(?:layers\.(\d+)\.)?(.+)\.weight$/) ?? [];
  const role = GGUF_NAMES[part];
  if (!role) throw new Error(`${name} is not a tensor of SmolLM2.`);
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
