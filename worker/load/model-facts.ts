import { ToolmaskError } from '../../src/errors.js';
import type { GgufMetadata } from '../../src/store/gguf/read-gguf.js';
import type { SamplingSettings } from '../decode/sampler.js';

const LARGE_CONTEXT = 8192;
const SMALL_CONTEXT = 4096;
const KV_CACHE_BUDGET = 512 * 2 ** 20;
const HALF_FLOAT_BYTES = 2;
/** llama.cpp refuses a model with more. */
const MOST_LAYERS = 512;
/** No context that fits in memory is longer. */
const LONGEST_WINDOW = 2 ** 20;
const EMBEDDER_CONTEXT = 2048;
/** llama.cpp's `llama_pooling_type`. */
const POOLING = { none: 0, last: 3, rank: 4 };

/** As llama.cpp picks it: the `tool_use` template where there are tools. An empty template stands for ChatML. */
export function chatTemplateOf(metadata: GgufMetadata): string {
  const plain = String(metadata['tokenizer.chat_template'] ?? '').replace(/^chatml$/, '');
  const forTools = String(metadata['tokenizer.chat_template.tool_use'] ?? '');
  if (!plain || !forTools) return plain || forTools;
  // Jinja drops one newline at a template's end, and one after a block tag.
  const branch = (source: string): string => `\n${source.replace(/\r?\n$/, '')}`;
  return `{% if tools %}${branch(forTools)}{% else %}${branch(plain)}{% endif %}`;
}

/** The default is 8,192 tokens, or 4,096 if their KV cache would pass 512 MiB, and never more than the trained size. */
export function contextSizeOf(metadata: GgufMetadata, wanted: number | undefined): number {
  const fits = cachedValuesPerToken(metadata) * HALF_FLOAT_BYTES * LARGE_CONTEXT <= KV_CACHE_BUDGET;
  return Math.min(wanted ?? (fits ? LARGE_CONTEXT : SMALL_CONTEXT), sizeOf(metadata, 'context_length') || Infinity);
}

/** Only attention keeps anything for each token. Recurrent layers do not, nor those that use an earlier layer's cache. */
function cachedValuesPerToken(metadata: GgufMetadata): number {
  const size = (key: string): number => sizeOf(metadata, key);
  const inLayer = (key: string, layer: number): GgufMetadata[string] => {
    const value = architectural(metadata, key);
    return Array.isArray(value) ? value[layer] : value;
  };
  const layers = size('block_count') - size('nextn_predict_layers') - size('attention.shared_kv_layers');
  let values = 0;
  for (let layer = 0; layer < Math.min(layers, MOST_LAYERS); layer++) {
    if (inLayer('attention.recurrent_layers', layer) ?? (layer + 1) % (size('full_attention_interval') || 1)) continue;
    const heads = Number(inLayer('attention.head_count_kv', layer) ?? inLayer('attention.head_count', layer) ?? 0);
    const slides = inLayer('attention.sliding_window_pattern', layer) === true;
    const length = (key: string): number => (slides && size(`${key}_swa`)) || size(key) || headSizeOf(metadata);
    values += heads * (length('attention.key_length') + length('attention.value_length'));
  }
  return values;
}

export function headSizeOf(metadata: GgufMetadata): number {
  const heads = sizeOf(metadata, 'attention.head_count') || 1;
  return sizeOf(metadata, 'attention.key_length') || sizeOf(metadata, 'embedding_length') / heads;
}

/** As llama.cpp counts them: the blocks, and the output layer. */
export function layerCountOf(metadata: GgufMetadata): number {
  return sizeOf(metadata, 'block_count') + 1;
}

/** The file's own settings where it has sound ones, and otherwise values that suit small models. */
export function samplingOf(metadata: GgufMetadata): Omit<SamplingSettings, 'seed'> {
  const setting = (key: string, fallback: number, least: number, most = Infinity): number => {
    const value = metadata[`general.sampling.${key}`];
    return typeof value === 'number' && value >= least && value <= most ? value : fallback;
  };
  return {
    temperature: setting('temp', 0.5, 0),
    topK: Math.max(0, setting('top_k', 40, -1)),
    topP: setting('top_p', 0.95, 0, 1),
    minP: setting('min_p', 0.05, 0, 1),
    // llama.cpp takes any positive factor, and no window for a negative one.
    repeatPenalty: setting('penalty_repeat', 1, Number.MIN_VALUE),
    repeatWindow: Math.trunc(Math.min(Math.max(0, setting('penalty_last_n', 64, -Infinity)), LONGEST_WINDOW)),
    presencePenalty: 0,
    frequencyPenalty: 0,
  };
}

export interface EmbeddingFacts {
  readonly dimensions: number;
  readonly maxTokens: number;
  /** Some old files name no pooling. Theirs is the mean. */
  readonly pooling: 'file' | 'mean';
  /** Only a causal model that takes its last token's output can read a text in several batches. */
  readonly needsWholeText: boolean;
}

export function embeddingFactsOf(metadata: GgufMetadata, wantedTokens: number | undefined): EmbeddingFacts {
  const pooling = sizeOf(metadata, 'pooling_type');
  return {
    dimensions: sizeOf(metadata, 'embedding_length_out') || sizeOf(metadata, 'embedding_length'),
    maxTokens: Math.min(wantedTokens ?? EMBEDDER_CONTEXT, sizeOf(metadata, 'context_length') || Infinity),
    pooling: pooling === POOLING.none ? 'mean' : 'file',
    needsWholeText: pooling !== POOLING.last || architectural(metadata, 'attention.causal') === false,
  };
}

type Role = 'model' | 'projector' | 'embedder' | 'reranker';

const ADVICE: Readonly<Record<Role, string>> = {
  model: 'This file is a chat model. Load it with `loadModel`.',
  projector: 'This file is a projector (mmproj). Load the language model, and pass this file as `projector`.',
  embedder: 'This file is an embedding model, which cannot write text. Load it with `loadEmbedder`.',
  reranker: 'This file is a reranking model, which gives neither text nor embeddings. Load another model.',
};

export function checkRole(metadata: GgufMetadata, wanted: Exclude<Role, 'reranker'>): void {
  const role = roleOf(metadata);
  if (role === wanted) return;
  const notProjector = "The `projector` file is not a projector. Pass the model's mmproj file.";
  throw new ToolmaskError('unsupported-model', wanted === 'projector' ? notProjector : ADVICE[role]);
}

/** An embedding model may share a chat model's architecture and template, but it pools its outputs or reads both ways. */
export function roleOf(metadata: GgufMetadata): Role {
  if (metadata['general.architecture'] === 'clip') return 'projector';
  const pooling = sizeOf(metadata, 'pooling_type');
  if (pooling === POOLING.rank) return 'reranker';
  return pooling > POOLING.none || architectural(metadata, 'attention.causal') === false ? 'embedder' : 'model';
}

/** Hybrid models give some sizes layer by layer. A missing size is 0. */
function sizeOf(metadata: GgufMetadata, key: string): number {
  return Math.max(...[architectural(metadata, key) ?? 0].flat().map(Number));
}

function architectural(metadata: GgufMetadata, key: string): GgufMetadata[string] {
  return metadata[`${metadata['general.architecture']}.${key}`];
}
