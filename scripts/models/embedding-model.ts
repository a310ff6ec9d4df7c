import { readFileSync } from 'node:fs';
import { GGMLQuantizationType } from '@huggingface/gguf';
import { cachedFile } from './cache.js';
import { array, bool, encodeGguf, float32, int32, type Metadata, string, type Tensor, uint32 } from './gguf-writer.js';
import { download } from './real-model.js';
import { listTensors, type StoredTensor } from './safetensors.js';

const REPOSITORY = 'sentence-transformers/all-MiniLM-L6-v2';
const MEAN_POOLING = 1;
/** llama.cpp's `llama_token_type`. */
const [NORMAL, CONTROL] = [1, 3];

/** A BERT's other tensors, such as its pooler's, play no part in an embedding. */
const GGUF_NAMES: Record<string, string> = {
  word_embeddings: 'token_embd',
  position_embeddings: 'position_embd',
  token_type_embeddings: 'token_types',
  LayerNorm: 'token_embd_norm',
  'attention.self.query': 'attn_q',
  'attention.self.key': 'attn_k',
  'attention.self.value': 'attn_v',
  'attention.output.dense': 'attn_output',
  'attention.output.LayerNorm': 'attn_output_norm',
  'intermediate.dense': 'ffn_up',
  'output.dense': 'ffn_down',
  'output.LayerNorm': 'layer_output_norm',
};

/** The path of all-MiniLM-L6-v2 as a Q8_0 GGUF, converted from its publisher's weights on the Hugging Face Hub. */
export function embeddingModel(): Promise<string> {
  return cachedFile('all-MiniLM-L6-v2-Q8_0.gguf', async () => {
    const files = ['config.json', 'tokenizer.json', 'model.safetensors'].map((file) => download(REPOSITORY, file));
    const [configPath, tokenizerPath, weightsPath] = await Promise.all(files);
    const [config, tokenizer] = [configPath, tokenizerPath].map((path) => JSON.parse(readFileSync(path, 'utf8')));
    const metadata = {
      'general.architecture': string('bert'),
      'general.name': string('all-MiniLM-L6-v2'),
      'bert.context_length': uint32(config.max_position_embeddings),
      'bert.block_count': uint32(config.num_hidden_layers),
      'bert.embedding_length': uint32(config.hidden_size),
      'bert.feed_forward_length': uint32(config.intermediate_size),
      'bert.attention.head_count': uint32(config.num_attention_heads),
      'bert.attention.layer_norm_epsilon': float32(config.layer_norm_eps),
      'bert.attention.causal': bool(false),
      'bert.pooling_type': uint32(MEAN_POOLING),
      'tokenizer.ggml.token_type_count': uint32(config.type_vocab_size),
      ...wordPieces(tokenizer.model.vocab),
    };
    return encodeGguf(metadata, listTensors(weightsPath).flatMap(convertTensor));
  });
}

/** WordPiece marks the pieces that go on a word, and llama.cpp those that start one. It knows BERT's special ids. */
function wordPieces(ids: Record<string, number>): Metadata {
  const pieces = Object.keys(ids).sort((a, b) => ids[a] - ids[b]);
  const isControl = (piece: string): boolean => /^\[\w+\]$/.test(piece);
  const spell = (piece: string): string => (piece.startsWith('##') ? piece.slice(2) : `▁${piece}`);
  return {
    'tokenizer.ggml.model': string('bert'),
    'tokenizer.ggml.tokens': array(pieces.map((piece) => string(isControl(piece) ? piece : spell(piece)))),
    'tokenizer.ggml.token_type': array(pieces.map((piece) => int32(isControl(piece) ? CONTROL : NORMAL))),
  };
}

function convertTensor({ name, shape, read }: StoredTensor): Tensor[] {
  const [, layer, part, kind] = name.match(/^(?:embeddings|encoder\.layer\.(\d+))\.(.+)\.(weight|bias)$/) ?? [];
  const role = GGUF_NAMES[part];
  if (!role) return [];
  const type = layer && shape.length === 2 ? GGMLQuantizationType.Q8_0 : GGMLQuantizationType.F32;
  return [{ name: `${layer ? `blk.${layer}.` : ''}${role}.${kind}`, shape: shape.toReversed(), type, values: read }];
}
