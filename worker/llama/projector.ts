import { attendsBothWays, STRUCT_ROOM, TEXT_CHUNK } from './abi.js';
import { type LlamaContext, POSITION_AXES } from './context.js';
import { type VirtualFile, withFiles } from './files.js';
import type { ShouldStop } from './interrupter.js';
import type { LlamaModel } from './model.js';
import type { Runtime } from './runtime.js';

const PATH = '/projector.gguf';
const MARKER = '<image>';
const AUTOMATIC = -1;
/** llama.cpp's default for the most tokens that are encoded at once. */
const ENCODER_BATCH = 1024;
const MROPE = 1;
const WORD = 4;
/** `mtmd_decoder_pos` has a time, a column, a row and a spare. A batch takes the row before the column. */
const AXIS_ORDER = [0, 2, 1, 3];

export interface Bitmap {
  readonly width: number;
  readonly height: number;
  /** Red, green and blue for each pixel, row by row. */
  readonly rgb: Uint8Array;
}

/** A projector cuts an image into tiles, and puts tokens of text before, between and after them. */
type ImageChunk =
  | { readonly text: readonly number[] }
  | { readonly address: number; readonly tokens: number; readonly positions: number };

export interface TiledImage {
  readonly chunks: readonly ImageChunk[];
  free(): void;
}

/** A vision model's encoder, which turns images into embeddings that the model reads in place of tokens. */
export class Projector {
  readonly #runtime: Runtime;
  readonly #address: number;

  static async load({ runtime, address: model, onGpu }: LlamaModel, file: VirtualFile): Promise<Projector> {
    const { heap } = runtime;
    const fields = runtime.layout.projectorParams;
    const address = heap.allocate(STRUCT_ROOM);
    await heap.scoped((allocate) => {
      const params = allocate(STRUCT_ROOM);
      heap.setFlag(params + fields.useGpu, onGpu);
      heap.setInt(params + fields.threads, runtime.threads);
      heap.setInt(params + fields.marker, allocate(MARKER));
      heap.setInt(params + fields.batchTokens, ENCODER_BATCH);
      for (const field of [fields.flashAttention, fields.fewestTokens, fields.mostTokens]) {
        heap.setInt(params + field, AUTOMATIC);
      }
      return withFiles(runtime, { [PATH]: file }, () =>
        runtime.run('constructProjector', address, allocate(PATH), model, params, 0),
      );
    });
    return new Projector(runtime, address);
  }

  private constructor(runtime: Runtime, address: number) {
    this.#runtime = runtime;
    this.#address = address;
  }

  /** A projector may be for audio alone. */
  get hasVision(): boolean {
    return this.#vision !== 0;
  }

  /** Gives undefined if the projector cannot take the image. */
  async tile({ width, height, rgb }: Bitmap): Promise<TiledImage | undefined> {
    const runtime = this.#runtime;
    const { heap, layout } = runtime;
    const list = runtime.call('createChunks');
    const free = (): void => void runtime.call('freeChunks', list);
    const bitmap = await heap.scoped((allocate) => runtime.call('createBitmap', width, height, allocate(rgb)));
    const status = await heap.scoped((allocate) => {
      const [text, bitmaps] = [allocate(STRUCT_ROOM), allocate(layout.pointerSize)];
      heap.setInt(text + layout.inputText.text, allocate(MARKER));
      heap.setInt(text + layout.inputText.length, MARKER.length);
      heap.setFlag(text + layout.inputText.parseSpecial, true);
      heap.setInt(bitmaps, bitmap);
      return runtime.run('tokenizeImages', this.#address, list, text, bitmaps, 1);
    });
    runtime.call('freeBitmap', bitmap);
    if (status !== 0) return void free();
    const { begin, byteLength } = heap.vector(list);
    const length = byteLength / layout.chunk.size;
    return { chunks: Array.from({ length }, (_, index) => this.#readChunk(begin + index * layout.chunk.size)), free };
  }

  /** Encodes one tile and appends it to the context. Gives false if it was stopped. */
  decodeTile(context: LlamaContext, tile: number, position: number, shouldStop?: ShouldStop): Promise<boolean> {
    const runtime = this.#runtime;
    const { heap, layout } = runtime;
    return heap.scoped(async (allocate) => {
      const vector = allocate(layout.vector.size);
      const status = await runtime.run('encodeChunk', this.#address, tile, vector);
      const embeddings = heap.vector(vector);
      try {
        if (status !== 0) throw runtime.log.crash('The image was not encoded.');
        const axes = this.#positions(tile, position, allocate(POSITION_AXES * WORD));
        const count = axes[0].length;
        context.setCausal(!this.#attendsBothWays);
        for (let start = 0; start < count; start += context.batchSize) {
          const end = Math.min(start + context.batchSize, count);
          const rows = embeddings.begin + (start * embeddings.byteLength) / count;
          const positions = axes.flatMap((axis) => axis.slice(start, end));
          if (!(await context.decodeEmbeddings(rows, end - start, positions, shouldStop))) return false;
        }
        return true;
      } finally {
        heap.free(embeddings.begin);
        context.setCausal(true);
      }
    });
  }

  get #vision(): number {
    return this.#runtime.heap.pointer(this.#address + this.#runtime.layout.projector.vision);
  }

  get #attendsBothWays(): boolean {
    const { heap, layout } = this.#runtime;
    const model = heap.pointer(this.#vision);
    return attendsBothWays(heap.int(model + layout.projectorModel.type), this.#runtime.call('projectorWidth', model));
  }

  #readChunk(address: number): ImageChunk {
    const runtime = this.#runtime;
    const { heap, layout } = runtime;
    if (heap.int(address + layout.chunk.type) !== TEXT_CHUNK) {
      return {
        address,
        tokens: runtime.call('chunkTokens', address),
        positions: runtime.call('chunkPositions', address),
      };
    }
    const { begin, byteLength } = heap.vector(address + layout.chunk.tokens);
    return { text: Array.from(heap.view<Int32Array>(Int32Array, begin, byteLength / WORD)) };
  }

  /** For each axis, the position of each of the tile's tokens. Most models have one axis, and those with M-RoPE four. */
  #positions(tile: number, start: number, scratch: number): number[][] {
    const runtime = this.#runtime;
    const { heap, layout } = runtime;
    const indices = Array.from({ length: runtime.call('chunkTokens', tile) }, (_, index) => index);
    if (heap.int(this.#address + layout.projector.positionType) !== MROPE)
      return [indices.map((index) => start + index)];
    const points = indices.map((index) => {
      runtime.call('imagePosition', scratch, heap.pointer(tile + layout.chunk.image), start, index);
      return heap.view<Int32Array>(Int32Array, scratch, POSITION_AXES).slice();
    });
    return AXIS_ORDER.map((axis) => points.map((point) => point[axis]));
  }
}
