import { DECODE_ABORTED, MEAN_POOLING, NO_FLASH_ATTENTION, STRUCT_ROOM } from './abi.js';
import { sparingFreshPages } from './fresh-pages.js';
import { Interrupter, type ShouldStop } from './interrupter.js';
import { gpuFailure } from './log.js';
import type { LlamaModel, ModelGpu } from './model.js';
import type { Runtime } from './runtime.js';

const WORD = 4;
/** With M-RoPE, an image's token has a time, a row, a column and a spare. */
export const POSITION_AXES = 4;
const TO_THE_END = -1;
/** llama.cpp's cache grows in steps of this many tokens. */
const SIZE_STEP = 256;

export interface ContextOptions {
  /** In tokens. */
  readonly size: number;
  /** The most tokens in one call of `decode`. */
  readonly batchSize: number;
  /** The most tokens of one batch whose logits are wanted. Each reserves a row of the vocabulary's size. */
  readonly maxOutputs?: number;
  /** The most sequences that share a batch and the cache. Only `decodeSequences` uses more than the first. */
  readonly sequences?: number;
  /** Makes a context for embeddings of this length, pooled as the file says or by their mean. */
  readonly embedding?: { readonly length: number; readonly pooling: 'file' | 'mean' };
}

export interface DecodeOptions {
  /** How many tokens at the batch's end get logits, or count towards an embedding. */
  readonly outputs: number;
  /** Asked now and then while a CPU computes. */
  readonly shouldStop?: ShouldStop;
}

/** One sequence of tokens, and what the model has computed for them. */
export class LlamaContext {
  readonly runtime: Runtime;
  readonly address: number;
  readonly batchSize: number;
  readonly #outputLength: number;
  readonly #hasLogits: boolean;
  readonly #interrupter: Interrupter | undefined;
  readonly #gpu: ModelGpu | undefined;
  /** A `llama_batch` and its arrays, which every call uses again. */
  readonly #batch: { address: number; tokens: Int32Array; positions: Int32Array; outputs: Uint8Array };
  #firstRow = 0;
  #rows: Float32Array[] = [];

  static async create(model: LlamaModel, options: ContextOptions): Promise<LlamaContext> {
    const { runtime } = model;
    const { heap } = runtime;
    const fields = runtime.layout.contextParams;
    const { size, batchSize, embedding, sequences = 1 } = options;
    const outputs = Math.min(batchSize, options.maxOutputs ?? batchSize);
    const interrupter = model.onGpu ? undefined : Interrupter.of(runtime);
    const address = await heap.scoped(async (allocate) => {
      const params = allocate(STRUCT_ROOM);
      await runtime.writeDefaults('contextParams', params);
      const set = (field: keyof typeof fields, value: number) => heap.setInt(params + fields[field], value);
      set('size', Math.ceil(size / SIZE_STEP) * SIZE_STEP);
      set('batch', batchSize);
      set('physicalBatch', batchSize);
      set('sequences', sequences);
      if (sequences > 1) heap.setFlag(params + fields.sharedCache, true);
      set('outputs', outputs);
      set('outputsInSequence', outputs);
      set('threads', runtime.threads);
      set('batchThreads', runtime.threads);
      set('abortCallback', interrupter?.callback ?? 0);
      if (embedding?.pooling === 'mean') set('pooling', MEAN_POOLING);
      // llama.cpp would find out only after it had laid the cache out, and then transpose the values at every step.
      if (model.gpu && !model.gpu.hasFlashAttention) set('flashAttention', NO_FLASH_ATTENTION);
      heap.setFlag(params + fields.embeddings, embedding !== undefined);
      heap.setFlag(params + fields.offloadCache, model.onGpu);
      heap.setFlag(params + fields.offloadOperations, model.onGpu);
      // A sliding-window model can then go back to any point.
      heap.setFlag(params + fields.fullSlidingCache, true);
      return sparingFreshPages(runtime, () => runtime.run('createContext', model.address, params));
    });
    if (!address) throw new Error('The model got no context.');
    return new LlamaContext(model, address, options, interrupter);
  }

  private constructor(model: LlamaModel, address: number, options: ContextOptions, interrupter?: Interrupter) {
    const { runtime } = model;
    const { heap, layout } = runtime;
    const { batchSize } = options;
    this.runtime = runtime;
    this.address = address;
    this.batchSize = batchSize;
    this.#outputLength = options.embedding?.length ?? model.vocabularySize;
    this.#hasLogits = options.embedding === undefined;
    this.#interrupter = interrupter;
    this.#gpu = model.gpu;

    const batch = heap.allocate(layout.batch.size + batchSize * (WORD + POSITION_AXES * WORD + 1));
    const tokens = heap.view<Int32Array>(Int32Array, batch + layout.batch.size, batchSize);
    const positions = heap.view<Int32Array>(Int32Array, endOf(tokens), POSITION_AXES * batchSize);
    const outputs = heap.bytes(endOf(positions), batchSize);
    heap.setInt(batch + layout.batch.positions, positions.byteOffset);
    heap.setInt(batch + layout.batch.outputs, outputs.byteOffset);
    this.#batch = { address: batch, tokens, positions, outputs };
  }

  /** Whether `shouldStop` can cut a batch short. */
  get isInterruptible(): boolean {
    return this.#interrupter !== undefined;
  }

  /** Appends tokens from `position` on. Gives false if it was stopped, which leaves a recurrent state half changed. */
  async decode(tokens: readonly number[], position: number, options: DecodeOptions): Promise<boolean> {
    const batch = this.#batch;
    batch.tokens.set(tokens);
    for (let index = 0; index < tokens.length; index++) batch.positions[index] = position + index;
    return this.#decode(tokens.length, batch.tokens.byteOffset, 0, options);
  }

  /** Reads the first list as sequence 0, the next as sequence 1, and so on. All tokens count towards embeddings. */
  decodeSequences(lists: readonly (readonly number[])[], position: number, shouldStop?: ShouldStop): Promise<boolean> {
    const { heap, layout } = this.runtime;
    const batch = this.#batch;
    const count = lists.flat().length;
    return heap.scoped(async (allocate) => {
      // Each token has a list of its sequences, which here is always a list of one.
      const ids = allocate(new Uint8Array(Int32Array.from(lists.keys()).buffer));
      const lengths = allocate(new Uint8Array(new Int32Array(count).fill(1).buffer));
      const pointers = allocate(count * layout.pointerSize);
      let index = 0;
      for (const [sequence, tokens] of lists.entries()) {
        batch.tokens.set(tokens, index);
        for (let offset = 0; offset < tokens.length; offset++, index++) {
          batch.positions[index] = position + offset;
          heap.setInt(pointers + index * layout.pointerSize, ids + sequence * WORD);
        }
      }
      heap.setInt(batch.address + layout.batch.sequenceCounts, lengths);
      heap.setInt(batch.address + layout.batch.sequences, pointers);
      try {
        return await this.#decode(count, batch.tokens.byteOffset, 0, { outputs: count, shouldStop });
      } finally {
        heap.setInt(batch.address + layout.batch.sequenceCounts, 0);
        heap.setInt(batch.address + layout.batch.sequences, 0);
      }
    });
  }

  /** Appends `count` rows of an image's embeddings. `positions` has all the rows' values for one axis, then the next. */
  decodeEmbeddings(address: number, count: number, positions: readonly number[], shouldStop?: ShouldStop) {
    this.#batch.positions.set(positions);
    return this.#decode(count, 0, address, { outputs: 0, shouldStop });
  }

  /** The logits of one of the last batch's outputs. They are good, and may be changed, until the next batch. */
  logits(output: number): Float32Array {
    const length = this.#outputLength;
    this.#rows[output] ??= this.runtime.heap.view(Float32Array, this.#firstRow + output * length * WORD, length);
    return this.#rows[output];
  }

  /** A copy of a sequence's pooled embedding from the last batch. */
  async pooledEmbedding(sequence = 0): Promise<Float32Array> {
    const address = await this.runtime.run('pooledEmbedding', this.address, sequence);
    if (!address) throw new Error('The model gave no embedding.');
    const embedding = this.runtime.heap.view<Float32Array>(Float32Array, address, this.#outputLength).slice();
    this.#checkNumbers(embedding);
    return embedding;
  }

  /** Drops all from `position` on. Gives false if the model's state is recurrent, and is past that position. */
  truncate(position: number): boolean {
    return this.runtime.callMethod(this.#memory, 'removePositions', 0, position, TO_THE_END) !== 0;
  }

  /** Whether the cache still has the sequence's first position, which a sliding window may have given up. */
  get hasStart(): boolean {
    return this.runtime.callMethod(this.#memory, 'firstPosition', 0) <= 0;
  }

  clear(): void {
    // An encoder keeps nothing between batches.
    if (this.#memory) this.runtime.callMethod(this.#memory, 'clear', 0);
  }

  setCausal(isCausal: boolean): void {
    this.runtime.call('setCausal', this.address, Number(isCausal));
  }

  async free(): Promise<void> {
    await this.runtime.run('freeContext', this.address);
    this.runtime.heap.free(this.#batch.address);
  }

  get #memory(): number {
    return this.runtime.heap.pointer(this.address + this.runtime.layout.context.memory);
  }

  async #decode(count: number, tokens: number, embeddings: number, options: DecodeOptions): Promise<boolean> {
    const { runtime } = this;
    const { heap, layout } = runtime;
    const { outputs, shouldStop } = options;
    const batch = this.#batch.address;
    heap.setInt(batch + layout.batch.count, count);
    heap.setInt(batch + layout.batch.tokens, tokens);
    heap.setInt(batch + layout.batch.embeddings, embeddings);
    this.#batch.outputs.fill(0, 0, count).fill(1, count - outputs, count);

    const decode = () => runtime.run('decode', this.address, batch);
    const status = await (this.#interrupter?.during(shouldStop, decode) ?? decode());
    if (status !== 0 && status !== DECODE_ABORTED) {
      runtime.stop(runtime.log.crash(`llama_decode gave ${status}.`));
    }
    await runtime.run('synchronize', this.address);
    await this.#gpu?.finish();
    runtime.stopped.throwIfAborted();
    if (status === DECODE_ABORTED) return false;
    if (outputs === 0 || !this.#hasLogits) return true;
    this.#pointAt(await runtime.run('logits', this.address, count - outputs));
    for (let output = 0; output < outputs; output++) this.#checkNumbers(this.logits(output));
    return true;
  }

  /** A GPU that has once given no numbers has spoilt its cache too, so that ends the engine. */
  #checkNumbers(values: Float32Array): void {
    if (!this.#gpu || areNumbers(values)) return;
    this.runtime.stop(gpuFailure('The GPU gave results that are not numbers.'));
    this.runtime.stopped.throwIfAborted();
  }

  #pointAt(firstRow: number): void {
    if (firstRow !== this.#firstRow) this.#rows = [];
    this.#firstRow = firstRow;
  }
}

/** Some models rule tokens out with minus infinity. */
function areNumbers(values: Float32Array): boolean {
  for (let index = 0; index < values.length; index++) if (!(values[index] < Infinity)) return false;
  return values.some(Number.isFinite);
}

function endOf(view: ArrayBufferView): number {
  return view.byteOffset + view.byteLength;
}
