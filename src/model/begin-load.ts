/** What `loadModel` and `loadEmbedder` need before the rest of their code has come. A page fetches that on first need. */
import { messageOf, ToolmaskError } from '../errors.js';
import { unlessStopped } from '../run/async/abort.js';
import { checkBrowser } from '../store/browser-support.js';
import { workers } from './workers.js';

/** Throws unless a model can run here. `caller` is the public function that the error names. */
export function checkPage(caller: string): void {
  const obstacle = workers.obstacle();
  if (obstacle) throw new ToolmaskError('unsupported-environment', `\`${caller}\` ${obstacle}`);
  checkBrowser();
}

/** Waits for an `import()`. Its failure is kept until someone asks for the result. */
export function fetchPart<Part>(importing: Promise<Part>, signal = new AbortController().signal): Promise<Part> {
  const part = unlessStopped(
    signal,
    importing.catch((cause) => {
      const advice = "Reload the page. To work offline, a service worker must cache all of the site's scripts.";
      throw new ToolmaskError(
        'network-unavailable',
        `A part of toolmask did not load (${messageOf(cause)}). ${advice}`,
      );
    }),
  );
  part.catch(() => {});
  return part;
}
