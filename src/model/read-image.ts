import { messageOf, ToolmaskError } from '../errors.js';

const TIMEOUT_MS = 60_000;

/** The bytes that an image's URL gives now. They are known to be a bitmap that the browser can decode. */
export async function readImage(url: string, signal?: AbortSignal): Promise<Blob> {
  try {
    const response = await fetch(url, {
      // A camera's URL gives another picture each time.
      cache: 'no-cache',
      signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
    });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const file = await response.blob();
    (await createImageBitmap(file)).close();
    return file;
  } catch (error) {
    const advice = 'Pass the URL of a bitmap image that the page may fetch, or a data: URL.';
    const message = `The image ${url.slice(0, 80)} did not load (${messageOf(error)}). ${advice}`;
    throw new ToolmaskError('unsupported-content', message);
  }
}
