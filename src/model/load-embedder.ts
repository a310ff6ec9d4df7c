import { ToolmaskError } from '../errors.js';
import { checkOptions, SIGNAL } from '../options.js';
import { checkPage, fetchPart } from './begin-load.js';
import { EMBEDDER_RULES, type EmbedderOptions, type ModelSource } from './load-options.js';

/** A loaded embedding model. Requests queue. */
export interface Embedder {
  /** The length of each vector. */
  readonly dimensions: number;
  /**
   * Gives a vector of unit length for each text, so the dot product of two is their cosine.
   *
   * @example
   * const [a, b] = await embedder.embed(['a cat', 'a kitten']);
   * const similarity = a.reduce((sum, value, index) => sum + value * b[index], 0);
   */
  embed(texts: readonly string[], options?: { signal?: AbortSignal }): Promise<Float32Array[]>;
  /** Fails waiting requests and frees the model's memory. */
  dispose(): Promise<void>;
}

/**
 * Loads an embedding model in a worker of its own, from any source that `loadModel` takes.
 *
 * @example
 * const embedder = await loadEmbedder('/models/all-MiniLM-L6-v2.gguf');
 * const [question, note] = await embedder.embed(['Where is the key?', 'The spare key is under the pot.']);
 */
export async function loadEmbedder(source: ModelSource, options?: EmbedderOptions): Promise<Embedder> {
  checkPage('loadEmbedder');
  const checked = checkOptions(options, EMBEDDER_RULES);
  const { loadInWorker } = await fetchPart(import('./load-in-worker.js'), checked.signal);
  return loadInWorker(
    source,
    checked,
    (remote, request) => remote.loadEmbedder(request),
    ({ dimensions }, connection) => ({
      dimensions,
      dispose: connection.dispose,
      async embed(texts, embedOptions) {
        const { signal } = checkOptions(embedOptions, { signal: SIGNAL });
        const copy = Array.isArray(texts) ? [...texts] : [undefined];
        if (copy.some((text) => typeof text !== 'string')) {
          throw new ToolmaskError('invalid-option', '`embed` takes an array of strings, such as `[text]`.');
        }
        const vectors = await connection.request(signal, (remote, id) => remote.embed({ id, texts: copy }));
        if (vectors) return vectors;
        throw new ToolmaskError('aborted', 'Embedding was aborted.', { cause: signal?.reason });
      },
    }),
  );
}
