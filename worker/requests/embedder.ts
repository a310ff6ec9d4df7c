import { ToolmaskError } from '../../src/errors.js';
import type { ShouldStop } from '../decode/backend.js';
import { LlamaContext } from '../llama/context.js';
import type { LlamaModel } from '../llama/model.js';
import { batchSizeFor } from '../load/llama-backend.js';
import type { EmbeddingFacts } from '../load/model-facts.js';

/** Turns texts into vectors of unit length, one text at a time. */
export class Embedder {
  readonly #model: LlamaModel;
  readonly #context: LlamaContext;
  readonly #maxTokens: number;

  static async create(model: LlamaModel, facts: EmbeddingFacts): Promise<Embedder> {
    const { maxTokens, dimensions, pooling, needsWholeText } = facts;
    const batchSize = needsWholeText ? maxTokens : Math.min(maxTokens, batchSizeFor(model, false));
    const embedding = { length: dimensions, pooling };
    const embedder = new Embedder(
      model,
      await LlamaContext.create(model, { size: maxTokens, batchSize, embedding }),
      maxTokens,
    );
    // This warms the model up, and shows that it gives embeddings at all.
    await embedder.#embed([0]);
    return embedder;
  }

  private constructor(model: LlamaModel, context: LlamaContext, maxTokens: number) {
    this.#model = model;
    this.#context = context;
    this.#maxTokens = maxTokens;
  }

  /** Gives undefined if it was stopped. */
  async embed(texts: readonly string[], shouldStop: ShouldStop): Promise<Float32Array[] | undefined> {
    // A text that is too long fails the call before any work is spent on the others.
    const inputs = texts.map((text, index) => this.#tokenize(text, index));
    const vectors: Float32Array[] = [];
    for (const tokens of inputs) {
      const vector = await this.#embed(tokens, shouldStop);
      if (!vector) return undefined;
      vectors.push(vector);
    }
    return vectors;
  }

  #tokenize(text: string, index: number): number[] {
    const tokens = this.#model.tokenize(text, { addSpecial: true });
    if (tokens.length === 0) {
      throw new ToolmaskError('invalid-option', `\`texts[${index}]\` is empty, and this model has no vector for that.`);
    }
    if (tokens.length <= this.#maxTokens) return tokens;
    const problem = `\`texts[${index}]\` has ${tokens.length} tokens, and the model takes ${this.#maxTokens}.`;
    throw new ToolmaskError('context-overflow', `${problem} Split it, and embed each piece.`);
  }

  async #embed(tokens: readonly number[], shouldStop?: ShouldStop): Promise<Float32Array | undefined> {
    const context = this.#context;
    context.clear();
    for (let start = 0; start < tokens.length; start += context.batchSize) {
      const batch = tokens.slice(start, start + context.batchSize);
      if ((await shouldStop?.()) || !(await context.decode(batch, start, { outputs: batch.length, shouldStop }))) {
        return undefined;
      }
    }
    const vector = await context.pooledEmbedding();
    const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0));
    if (!(length > 0 && length < Infinity)) throw new Error('The model gave an embedding that is not a direction.');
    return vector.map((value) => value / length);
  }
}
