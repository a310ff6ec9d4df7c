import { STRUCT_ROOM } from './abi.js';
import { type VirtualFile, withFiles } from './files.js';
import type { Runtime } from './runtime.js';

const ALL_LAYERS = -1;
const TOKEN_BYTES = 4;
/** Room for what a tokeniser adds to a text: a leading space, and the tokens that start and end it. */
const ADDED_TOKENS = 8;

/** What a model needs of the GPU that it is on. */
export interface ModelGpu {
  readonly hasFlashAttention: boolean;
  /** The most tokens that it should read at once. */
  readonly batchSize: number;
  /** Has llama.cpp give it all the weights that it can take. Call the result once they have loaded. */
  placeWeights(runtime: Runtime): () => void;
  /** Waits until it has done all that llama.cpp has given it. */
  finish(): Promise<void>;
}

/** A model's weights and its vocabulary. */
export class LlamaModel {
  readonly runtime: Runtime;
  readonly address: number;
  readonly gpu: ModelGpu | undefined;
  readonly onGpu: boolean;
  readonly #vocab: number;

  /** `parts` are the files of a split model in order, or the one file of any other. */
  static async load(runtime: Runtime, parts: readonly VirtualFile[], gpu?: ModelGpu): Promise<LlamaModel> {
    const { heap, layout } = runtime;
    // llama.cpp finds a split model's parts by these names.
    const padded = (count: number): string => String(count).padStart(5, '0');
    const paths = parts.map((_, index) => `/model-${padded(index + 1)}-of-${padded(parts.length)}.gguf`);
    const files = Object.fromEntries(paths.map((path, index) => [path, parts[index]]));
    const address = await heap.scoped(async (allocate) => {
      const params = allocate(STRUCT_ROOM);
      await runtime.writeDefaults('modelParams', params);
      heap.setInt(params + layout.modelParams.gpuLayers, gpu ? ALL_LAYERS : 0);
      // An empty list of devices, or the CPU would still hand large batches to the GPU.
      if (!gpu) heap.setInt(params + layout.modelParams.devices, allocate(layout.pointerSize));
      // Files are read, and never mapped, which would take a second copy.
      heap.setInt(params + layout.modelParams.loadMode, 0);
      heap.setInt(params + layout.modelParams.lazyMode, 0);
      const onLoaded = gpu ? gpu.placeWeights(runtime) : undefined;
      return withFiles(runtime, files, () => runtime.run('loadModel', allocate(paths[0]), params)).finally(onLoaded);
    });
    if (!address) throw new Error('The model did not load.');
    return new LlamaModel(runtime, address, gpu);
  }

  private constructor(runtime: Runtime, address: number, gpu?: ModelGpu) {
    this.runtime = runtime;
    this.address = address;
    this.gpu = gpu;
    this.onGpu = Boolean(gpu);
    this.#vocab = address + runtime.layout.model.vocab;
  }

  get vocabularySize(): number {
    const { heap, layout } = this.runtime;
    return heap.vector(heap.pointer(this.#vocab) + layout.vocab.tokens).byteLength / layout.vocab.tokenSize;
  }

  /** As llama.cpp has them, with its defaults where the file names none. A missing token is -1. */
  get specialTokens(): { bos: number; eos: number; addBos: boolean } {
    const { heap, layout } = this.runtime;
    const fields = heap.pointer(this.#vocab);
    const bos = heap.int(fields + layout.vocab.bos);
    const addBos = heap.bytes(fields + layout.vocab.addBos, 1)[0] === 1 && bos >= 0;
    return { bos, eos: heap.int(fields + layout.vocab.eos), addBos };
  }

  /** The tokens that end a turn. llama.cpp picks some by their spelling, so the file alone does not tell. */
  endTokens(): number[] {
    const tokens = Array.from({ length: this.vocabularySize }, (_, token) => token);
    return tokens.filter((token) => this.runtime.call('endsTurn', this.#vocab, token));
  }

  /**
   * User-defined tokens are picked out of the text always, and control tokens with `parseControl`. `addSpecial` puts
   * the model's start and end tokens around it.
   */
  tokenize(text: string, { parseControl = false, addSpecial = false } = {}): number[] {
    const { heap } = this.runtime;
    const bytes = new TextEncoder().encode(text);
    const input = heap.allocate(bytes);
    const flags = [Number(addSpecial), Number(parseControl)];
    try {
      // A tokeniser that normalises its text may need more room, and then says how much as a negative count.
      for (let room = bytes.length + ADDED_TOKENS; ; ) {
        const output = heap.allocate(room * TOKEN_BYTES);
        const count = this.runtime.call('tokenize', this.#vocab, input, bytes.length, output, room, ...flags);
        const tokens = Array.from(heap.view<Int32Array>(Int32Array, output, Math.max(count, 0)));
        heap.free(output);
        if (count >= 0) return tokens;
        room = -count;
      }
    } finally {
      heap.free(input);
    }
  }

  free(): void {
    this.runtime.callMethod(this.address, 'delete');
  }
}
