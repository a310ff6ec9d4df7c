import { callbackError } from '../async/abort.js';
import { textOf } from '../calls/text-of.js';

/**
 * Reads a chat's `context` option, as the text to store with a message. The function is called before this returns, and
 * what it gives is written down at once, so a message that waits in the queue keeps the page as its sender saw it.
 */
export function readPageContext(read: () => unknown): Promise<string> {
  const reading = (async () => {
    try {
      const given = read();
      return textOf((typeof (given as PromiseLike<unknown>)?.then === 'function' ? await given : given) ?? '');
    } catch (thrown) {
      throw callbackError('context', thrown);
    }
  })();
  // A run that is aborted in the queue never awaits it.
  reading.catch(() => {});
  return reading;
}
