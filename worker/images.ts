import { messageOf, ToolmaskError } from '../src/errors.js';
import { MEDIA_MARKER } from '../src/template/conversation.js';
import type { PromptPart } from '../src/template/messages.js';

/** Every other request waits behind this one. */
const FETCH_TIMEOUT_MS = 60_000;

/** The stretches of a prompt before, between and after its images. */
export function splitAtImages(parts: readonly PromptPart[]): PromptPart[][] {
  const stretches: PromptPart[][] = [[]];
  for (const { text, literal } of parts) {
    const [first, ...rest] = literal ? [text] : text.split(MEDIA_MARKER);
    stretches[stretches.length - 1].push({ text: first, literal });
    for (const piece of rest) stretches.push([{ text: piece, literal }]);
  }
  return stretches;
}

/** Fetches images. It keeps the last prompt's, since a chat sends them again with each turn. */
export class ImageLoader {
  #kept = new Map<string, Uint8Array>();

  async load(urls: readonly string[], signal?: AbortSignal): Promise<Uint8Array[]> {
    const files = await Promise.all(urls.map((url) => this.#kept.get(url) ?? fetchAsPng(url, signal)));
    this.#kept = new Map(urls.map((url, index) => [url, files[index]]));
    return files;
  }
}

/** llama.cpp reads few formats and ignores a photo's orientation, so the browser decodes the image. */
async function fetchAsPng(url: string, signal?: AbortSignal): Promise<Uint8Array> {
  try {
    const response = await fetch(url, {
      signal: AbortSignal.any([AbortSignal.timeout(FETCH_TIMEOUT_MS), ...(signal ? [signal] : [])]),
    });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const bitmap = await createImageBitmap(await response.blob());
    const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
    const context = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
    // llama.cpp drops the alpha channel, which would turn a transparent background black.
    context.fillStyle = 'white';
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.drawImage(bitmap, 0, 0);
    bitmap.close();
    return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
  } catch (error) {
    const advice = 'Pass the URL of a bitmap image that the page may fetch, or a data: URL.';
    throw new ToolmaskError(
      'unsupported-content',
      `The image ${url.slice(0, 80)} did not load (${messageOf(error)}). ${advice}`,
    );
  }
}
