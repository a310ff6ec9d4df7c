import { messageOf, ToolmaskError } from '../errors.js';
import { anySignal } from '../run/async/abort.js';

const TIMEOUT_MS = 60_000;

/** Fetches an image, and checks that the browser can decode it as a bitmap. */
export async function readImage(url: string, signal?: AbortSignal): Promise<Blob> {
  try {
    const response = await fetch(url, {
      // Some URLs, such as a camera's, give another picture each time, so the server is always asked.
      cache: 'no-cache',
      signal: anySignal(AbortSignal.timeout(TIMEOUT_MS), signal),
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
