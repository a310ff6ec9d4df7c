import { xxhash128 } from 'hash-wasm';
import { messageOf, ToolmaskError } from '../../src/errors.js';
import { keepRecent } from '../../src/schema/memo.js';
import type { Item, ShouldStop, Tile } from '../decode/backend.js';
import { countTokens } from '../decode/items.js';
import type { LlamaContext } from '../llama/context.js';
import type { Bitmap, Projector, TiledImage } from '../llama/projector.js';

/** How many images' items are remembered, so that a chat's old images are not decoded again for each turn. */
const REMEMBERED = 256;
/** An image is scaled down until it takes no more than this many tokens, nor this share of the context. */
const BUDGET = { tokens: 1024, share: 1 / 4 };
/** No projector reads more than the most within that budget. Under the fewest, little would be left to see. */
const PIXELS = { most: 2048 ** 2, fewest: 64 ** 2 };

interface Fitted {
  readonly items: Item[];
  /** The most pixels at which the image is read. */
  readonly pixels: number;
}

/** Turns images into a prompt's items, and has the model read their tiles. An image is known by its bytes. */
export class Images {
  readonly #projector: Projector;
  readonly #budget: number;
  readonly #fitted = new Map<string, Fitted>();
  /** The present prompt's. */
  #files = new Map<string, Blob>();
  /** An image's tiles take megabytes of the wasm memory, so only the latest one's are kept. */
  #tiled: { hash: string; pixels: number; image: TiledImage } | undefined;

  constructor(projector: Projector, contextSize: number) {
    this.#projector = projector;
    this.#budget = Math.min(BUDGET.tokens, contextSize * BUDGET.share);
  }

  /** The items for each of a prompt's images. */
  async itemsOf(files: readonly Blob[]): Promise<Item[][]> {
    this.#files = new Map();
    const lists: Item[][] = [];
    for (const file of files) {
      const hash = await xxhash128(new Uint8Array(await file.arrayBuffer()));
      this.#files.set(hash, file);
      const fitted = this.#fitted.get(hash) ?? (await this.#fit(hash));
      keepRecent(this.#fitted, hash, fitted, REMEMBERED);
      lists.push(fitted.items);
    }
    return lists;
  }

  async decodeTile(context: LlamaContext, tile: Tile, position: number, shouldStop?: ShouldStop): Promise<boolean> {
    const { pixels } = this.#fitted.get(tile.image) ?? (await this.#fit(tile.image));
    const { address } = (await this.#tile(tile.image, pixels)).chunks[tile.index] as { address: number };
    return this.#projector.decodeTile(context, address, position, shouldStop);
  }

  /**
   * Each projector has its own rule for how pixels become tokens, so sizes are tried. Some take the same number of
   * tokens at any size, and those get the largest picture.
   */
  async #fit(hash: string): Promise<Fitted> {
    const source = await decodeImage(this.#files.get(hash) as Blob);
    try {
      let best: Fitted | undefined;
      for (let pixels = Math.min(source.width * source.height, PIXELS.most); ; ) {
        const items = toItems(hash, await this.#tile(hash, pixels, source));
        const tokens = countTokens(items);
        const hasGained = !best || tokens < countTokens(best.items);
        if (!best || hasGained) best = { items, pixels };
        pixels *= hasGained ? Math.min(this.#budget / tokens, 0.9) : 1 / 4;
        if (tokens <= this.#budget || pixels < PIXELS.fewest) return best;
      }
    } finally {
      source.close();
    }
  }

  async #tile(hash: string, pixels: number, decoded?: ImageBitmap): Promise<TiledImage> {
    if (this.#tiled?.hash === hash && this.#tiled.pixels === pixels) return this.#tiled.image;
    this.#tiled?.image.free();
    this.#tiled = undefined;
    const source = decoded ?? (await decodeImage(this.#files.get(hash) as Blob));
    const bitmap = toRgb(source, pixels);
    if (!decoded) source.close();
    const image = await this.#projector.tile(bitmap);
    if (!image) throw new ToolmaskError('unsupported-content', 'The model cannot read this image. Try another one.');
    this.#tiled = { hash, pixels, image };
    return image;
  }
}

function toItems(image: string, { chunks }: TiledImage): Item[] {
  return chunks.flatMap<Item>((chunk, index) =>
    'text' in chunk ? chunk.text : { image, index, tokens: chunk.tokens, positions: chunk.positions },
  );
}

/** The browser reads more formats than llama.cpp does, and minds a photo's orientation. */
async function decodeImage(file: Blob): Promise<ImageBitmap> {
  try {
    return await createImageBitmap(file);
  } catch (error) {
    const message = `An image cannot be decoded (${messageOf(error)}). Try a smaller one.`;
    throw new ToolmaskError('unsupported-content', message);
  }
}

/** The image in its own shape, with no more than so many pixels. */
function toRgb(source: ImageBitmap, pixels: number): Bitmap {
  const scale = Math.min(1, Math.sqrt(pixels / (source.width * source.height)));
  const [width, height] = [source.width, source.height].map((side) => Math.max(1, Math.floor(side * scale)));
  const canvas = new OffscreenCanvas(width, height).getContext('2d') as OffscreenCanvasRenderingContext2D;
  // Without its alpha channel, a transparent background would be black.
  canvas.fillStyle = 'white';
  canvas.fillRect(0, 0, width, height);
  canvas.imageSmoothingQuality = 'high';
  canvas.drawImage(source, 0, 0, width, height);
  const rgba = canvas.getImageData(0, 0, width, height).data;
  const rgb = new Uint8Array(3 * width * height);
  for (let from = 0, to = 0; from < rgba.length; from++) if (from % 4 < 3) rgb[to++] = rgba[from];
  return { width, height, rgb };
}
