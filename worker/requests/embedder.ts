import { ToolmaskError } from '../../src/errors.js';
import type { ShouldStop } from '../decode/backend.js';
import { LlamaContext } from '../llama/context.js';
import type { LlamaModel } from '../llama/model.js';
import { batchSizeFor } from '../load/llama-backend.js';
import type { EmbeddingFacts } from '../load/model-facts.js';

/** The most texts in one batch. */
const SEQUENCES = 16;
/** So many texts are tokenised in one turn. */
const TOKENISED_AT_ONCE = 256;

type Tokens = readonly number[];

/** Runs one step of a request when its turn comes, so that a short request need not wait for all of a long one. */
type InTurn = <T>(step: (embedder: Embedder) => Promise<T>) => Promise<T>;

/** A vector of unit length for each text, or undefined if it was stopped. */
export async function embedTexts(
  texts: readonly string[],
  inTurn: InTurn,
  shouldStop: ShouldStop,
): Promise<Float32Array[] | undefined> {
  const inSteps = async <T>(step: (embedder: Embedder, start: number) => Promise<T[] | undefined>) => {
    const results: T[] = [];
    while (results.length < texts.length) {
      const more = await inTurn(async (embedder) =>
        (await shouldStop()) ? undefined : step(embedder, results.length),
      );
      if (!more) return undefined;
      results.push(...more);
    }
    return results;
  };
  // A text that is too long fails the call before any work is spent on the others.
  const inputs = await inSteps(async (embedder, start) =>
    texts.slice(start, start + TOKENISED_AT_ONCE).map((text, index) => embedder.tokenize(text, start + index)),
  );
  return inputs && inSteps((embedder, start) => embedder.embedSome(inputs.slice(start, start + SEQUENCES), shouldStop));
}

/** Turns texts into vectors. Short ones share a batch, as sequences that do not see each other. */
export class Embedder {
  readonly #model: LlamaModel;
  readonly #context: LlamaContext;
  readonly #maxTokens: number;

  static async create(model: LlamaModel, facts: EmbeddingFacts): Promise<Embedder> {
    const { maxTokens, dimensions, pooling, needsWholeText } = facts;
    // llama.cpp plans for a batch that its sequences share equally, and aborts if they cannot.
    const batchSize = Math.max(
      batchSizeFor(model, false),
      needsWholeText ? Math.ceil(maxTokens / SEQUENCES) * SEQUENCES : 0,
    );
    const size = Math.max(maxTokens, batchSize);
    const embedding = { length: dimensions, pooling };
    const context = await LlamaContext.create(model, { size, batchSize, sequences: SEQUENCES, embedding });
    const embedder = new Embedder(model, context, maxTokens);
    // This warms the model up, and shows that it gives embeddings at all.
    await embedder.embedSome([[0]]);
    return embedder;
  }

  private constructor(model: LlamaModel, context: LlamaContext, maxTokens: number) {
    this.#model = model;
    this.#context = context;
    this.#maxTokens = maxTokens;
  }

  tokenize(text: string, index: number): Tokens {
    const tokens = this.#model.tokenize(text, { addSpecial: true });
    if (tokens.length === 0) {
      throw new ToolmaskError('invalid-option', `\`texts[${index}]\` is empty, and this model has no vector for that.`);
    }
    if (tokens.length <= this.#maxTokens) return tokens;
    const problem = `\`texts[${index}]\` has ${tokens.length} tokens, and the model takes ${this.#maxTokens}.`;
    throw new ToolmaskError('context-overflow', `${problem} Split it, and embed each piece.`);
  }

  /** The vectors of the first text, and of as many more as fit in its batch. Gives undefined if it was stopped. */
  async embedSome(texts: readonly Tokens[], shouldStop?: ShouldStop): Promise<Float32Array[] | undefined> {
    const context = this.#context;
    let room = batchSizeFor(this.#model, false);
    const batch = texts.filter(({ length }, index) => {
      room -= length;
      return index === 0 || room >= 0;
    });
    context.clear();
    // Only a text that is alone can take more than one round.
    for (let start = 0; start < batch[0].length; start += context.batchSize) {
      const parts = batch.map((tokens) => tokens.slice(start, start + context.batchSize));
      if (start > 0 && (await shouldStop?.())) return undefined;
      if (!(await context.decodeSequences(parts, start, shouldStop))) return undefined;
    }
    const vectors: Float32Array[] = [];
    for (const sequence of batch.keys()) vectors.push(toUnitLength(await context.pooledEmbedding(sequence)));
    return vectors;
  }
}

function toUnitLength(vector: Float32Array): Float32Array {
  const length = Math.hypot(...vector);
  if (!(length > 0 && length < Infinity)) throw new Error('The model gave an embedding that is not a direction.');
  return vector.map((value) => value / length);
}
