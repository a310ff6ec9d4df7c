import { WASM_HASHES } from 'virtual:glue';
import { xxhash128 } from 'hash-wasm';
import { StoredPrompts } from '../../src/store/prompts/stored-prompts.js';
import { Learner } from '../learn/learner.js';
import { STORED_FEATURES_KIND } from '../learn/stored-features.js';
import type { LlamaModel } from '../llama/model.js';
import type { Loaded, LoadedEmbedder, LoadRequest } from '../protocol.js';
import { Embedder } from '../requests/embedder.js';
import { Images } from '../requests/images.js';
import { Session } from '../requests/session.js';
import { checkTokenizer, TokenTable } from '../tokens/token-table.js';
import { Tokenizer } from '../tokens/tokenizer.js';
import type { LoadListeners } from './launch.js';
import { createBackend } from './llama-backend.js';
import { chatTemplateOf, checkRole, contextSizeOf, embeddingFactsOf, layerCountOf, samplingOf } from './model-facts.js';
import { openFiles } from './open-files.js';
import { launchWithRecovery, type Running } from './recover.js';

const MIB = 2 ** 20;
/** Idle conversations may take as much memory as one full context does, within these bounds. */
const CACHE_BYTES = { least: 256 * MIB, most: 1024 * MIB };

/** Loads a chat model. `onLoaded` hears what was loaded, and does so again if the model moves to the CPU. */
export async function load(
  request: LoadRequest,
  listeners: LoadListeners,
  onLoaded: (loaded: Loaded) => void,
): Promise<Running<Session>> {
  const opened = await openFiles(request, listeners.onProgress, (metadata) => {
    checkRole(metadata, 'model');
    checkTokenizer(metadata);
  });
  const { metadata, build } = opened;
  const template = request.template ?? chatTemplateOf(metadata);
  const contextSize = contextSizeOf(metadata, request.contextSize);
  const tokens = new TokenTable(metadata, template);

  // A turn keeps its tokeniser when it moves to the CPU, so that must follow the model.
  let latest: LlamaModel;
  const tokenize = (text: string, parseControl: boolean) => latest.tokenize(text, { parseControl });

  return launchWithRecovery(opened, listeners, async ({ model, projector, device, fingerprint }) => {
    latest = model;
    const images = projector?.hasVision ? new Images(projector, contextSize) : undefined;
    const { backend, fullStateSize } = await createBackend(model, contextSize, images);
    const { bos, eos, addBos } = model.specialTokens;
    const lexicon = tokens.toLexicon({ end: model.endTokens(), bos: addBos ? bos : undefined });
    // A state is good only for the same weights, arithmetic and cache.
    const engineHash = await xxhash128([fingerprint, WASM_HASHES[build], device.kind, contextSize].join());
    const tokenizer = new Tokenizer(tokenize, lexicon.markers);
    const openContext = async (size: number) => (await createBackend(model, size, undefined)).backend;
    const storedFeatures = new StoredPrompts<string>(opened.model.id, `${engineHash}-${STORED_FEATURES_KIND}`);
    const session = new Session({
      backend,
      lexicon,
      tokenizer,
      images,
      contextSize,
      cacheBytes: Math.min(Math.max(fullStateSize, CACHE_BYTES.least), CACHE_BYTES.most),
      stored: new StoredPrompts(opened.model.id, engineHash),
      learner: new Learner({ lexicon, tokenizer, openContext }, storedFeatures),
      openContext,
      sampling: samplingOf(metadata),
    });
    const info = {
      name: String(metadata['general.name'] ?? nameOf(request.source)),
      device: device.kind,
      ...(device.kind === 'cpu' && { deviceReason: device.reason }),
      gpuLayers: model.onGpu ? layerCountOf(metadata) : 0,
      threads: model.runtime.threads,
      build,
      contextSize,
      stored: opened.model.stored,
      images: images !== undefined,
    };
    const [bosToken, eosToken] = [bos, eos].map((id) => tokens.textOf(id));
    onLoaded({ ...info, template: { source: template, bosToken, eosToken, addBos } });
    return session;
  });
}

export async function loadEmbedder(
  request: LoadRequest,
  listeners: LoadListeners,
): Promise<{ loaded: LoadedEmbedder; embedder: Running<Embedder> }> {
  const opened = await openFiles(request, listeners.onProgress, (metadata) => checkRole(metadata, 'embedder'));
  const facts = embeddingFactsOf(opened.metadata, request.contextSize);
  const embedder = await launchWithRecovery(opened, listeners, ({ model }) => Embedder.create(model, facts));
  return { embedder, loaded: { dimensions: facts.dimensions, stored: opened.model.stored } };
}

/** A URL's query may hold a signature. */
function nameOf(source: string | Blob): string {
  return typeof source === 'string' ? source.split('?')[0] : 'Unnamed model';
}
