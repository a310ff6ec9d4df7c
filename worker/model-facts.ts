import { ToolmaskError } from '../src/errors.js';
import type { GgufMetadata } from '../src/store/gguf.js';

const LARGE_CONTEXT = 8192;
const SMALL_CONTEXT = 4096;
const KV_CACHE_BUDGET = 512 * 2 ** 20;
const HALF_FLOAT_BYTES = 2;

/** As llama.cpp picks it: the `tool_use` template where there are tools. An empty template stands for ChatML. */
export function chatTemplateOf(metadata: GgufMetadata): string {
  const plain = String(metadata['tokenizer.chat_template'] ?? '').replace(/^chatml$/, '');
  const forTools = String(metadata['tokenizer.chat_template.tool_use'] ?? '');
  if (!plain || !forTools) return plain || forTools;
  // Jinja drops one newline at a template's end, and one after a block tag.
  const branch = (source: string): string => `\n${source.replace(/\r?\n$/, '')}`;
  return `{% if tools %}${branch(forTools)}{% else %}${branch(plain)}{% endif %}`;
}

/** The default is 8,192 tokens, or 4,096 if their KV cache would pass 512 MiB. llama.cpp caps it at the trained size. */
export function contextSizeOf(metadata: GgufMetadata, wanted: number | undefined): number {
  // Hybrid models give some sizes layer by layer.
  const size = (key: string): number => Math.max(...[architectural(metadata, key) ?? 0].flat().map(Number));
  const heads = size('attention.head_count') || 1;
  const headSize = size('attention.key_length') || size('embedding_length') / heads;
  const valuesPerToken = 2 * size('block_count') * (size('attention.head_count_kv') || heads) * headSize;
  const fits = valuesPerToken * HALF_FLOAT_BYTES * LARGE_CONTEXT <= KV_CACHE_BUDGET;
  return Math.min(wanted ?? (fits ? LARGE_CONTEXT : SMALL_CONTEXT), size('context_length') || Infinity);
}

/** Whether the model has a state that llama.cpp cannot roll back, and so saves a copy of it for each request. */
export function isRecurrent(metadata: GgufMetadata): boolean {
  return ['ssm.state_size', 'shortconv.l_cache'].some((key) => architectural(metadata, key) !== undefined);
}

type Role = 'model' | 'projector' | 'embedder' | 'reranker';

/** llama.cpp's `llama_pooling_type`. */
const POOLING = { none: 0, rank: 4 };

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
function roleOf(metadata: GgufMetadata): Role {
  if (metadata['general.architecture'] === 'clip') return 'projector';
  const pooling = Number(architectural(metadata, 'pooling_type') ?? POOLING.none);
  if (pooling === POOLING.rank) return 'reranker';
  return pooling > POOLING.none || architectural(metadata, 'attention.causal') === false ? 'embedder' : 'model';
}

function architectural(metadata: GgufMetadata, key: string): GgufMetadata[string] {
  return metadata[`${metadata['general.architecture']}.${key}`];
}
