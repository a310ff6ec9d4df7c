import { xxhash128 } from 'hash-wasm';
import { messageOf, ToolmaskError } from '../../src/errors.js';
import type { Item, ShouldStop, Tile } from '../decode/backend.js';
import type { LlamaContext } from '../llama/context.js';
import type { Bitmap, Projector, TiledImage } from '../llama/projector.js';

/** How many images' items are remembered, so that a chat's old images are not decoded again for each turn. */
const REMEMBERED = 256;

/** Turns images into a prompt's items, and has the model read their tiles. An image is known by its bytes. */
export class Images {
  readonly #projector: Projector;
  readonly #toBitmap: (file: Blob) => Promise<Bitmap>;
  readonly #items = new Map<string, Item[]>();
  /** The present prompt's. */
  #files = new Map<string, Blob>();
  /** An image's tiles take megabytes of the wasm memory, so only the latest one's are kept. */
  #tiled: { hash: string; image: TiledImage } | undefined;

  constructor(projector: Projector, toBitmap = decodeImage) {
    this.#projector = projector;
    this.#toBitmap = toBitmap;
  }

  /** The items for each of a prompt's images. */
  async itemsOf(files: readonly Blob[]): Promise<Item[][]> {
    this.#files = new Map();
    const lists: Item[][] = [];
    for (const file of files) {
      const hash = await xxhash128(new Uint8Array(await file.arrayBuffer()));
      this.#files.set(hash, file);
      const items = this.#items.get(hash) ?? toItems(hash, await this.#tile(hash));
      this.#items.delete(hash);
      this.#items.set(hash, items);
      if (this.#items.size > REMEMBERED) this.#items.delete([...this.#items.keys()][0]);
      lists.push(items);
    }
    return lists;
  }

  async decodeTile(context: LlamaContext, tile: Tile, position: number, shouldStop?: ShouldStop): Promise<boolean> {
    const { address } = (await this.#tile(tile.image)).chunks[tile.index] as { address: number };
    return this.#projector.decodeTile(context, address, position, shouldStop);
  }

  async #tile(hash: string): Promise<TiledImage> {
    if (this.#tiled?.hash === hash) return this.#tiled.image;
    this.#tiled?.image.free();
    this.#tiled = undefined;
    const image = await this.#projector.tile(await this.#toBitmap(this.#files.get(hash) as Blob));
    if (!image) throw new ToolmaskError('unsupported-content', 'The model cannot read this image. Try a smaller one.');
    this.#tiled = { hash, image };
    return image;
  }
}

function toItems(image: string, { chunks }: TiledImage): Item[] {
  return chunks.flatMap<Item>((chunk, index) =>
    'text' in chunk ? chunk.text : { image, index, tokens: chunk.tokens, positions: chunk.positions },
  );
}

/** The browser reads more formats than llama.cpp does, and minds a photo's orientation. */
async function decodeImage(file: Blob): Promise<Bitmap> {
  try {
    const bitmap = await createImageBitmap(file);
    const { width, height } = bitmap;
    const canvas = new OffscreenCanvas(width, height).getContext('2d') as OffscreenCanvasRenderingContext2D;
    // Without its alpha channel, a transparent background would be black.
    canvas.fillStyle = 'white';
    canvas.fillRect(0, 0, width, height);
    canvas.drawImage(bitmap, 0, 0);
    bitmap.close();
    const rgba = canvas.getImageData(0, 0, width, height).data;
    const rgb = new Uint8Array(3 * width * height);
    for (let from = 0, to = 0; from < rgba.length; from++) if (from % 4 < 3) rgb[to++] = rgba[from];
    return { width, height, rgb };
  } catch (error) {
    throw new ToolmaskError(
      'unsupported-content',
      `An image cannot be decoded (${messageOf(error)}). Try a smaller one.`,
    );
  }
}
