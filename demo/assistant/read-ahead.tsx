import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { active } from '../models/active-model.js';
import { messages, prepare, running } from './conversation.js';

/**
 * Has the model read its instructions and the chat while the user thinks and types, and stores what it has read, so
 * that neither the next message nor a reload waits for that.
 */
export function ReadAhead(): JSX.Element {
  const status = useSignal('');

  useEffect(() => {
    status.value = '';
    if (running.value) return;
    const abort = new AbortController();
    status.value = 'Reading ahead…';
    prepare({
      signal: abort.signal,
      onProgress: ({ learning, done, total }) =>
        (status.value = learning ? `Learning: ${done} of ${total}` : 'Reading ahead…'),
    })
      .then(
        ({ promptTokens, cachedTokens }) => `Ready: ${promptTokens} tokens read, ${cachedTokens} from cache`,
        // The next message meets the same fault, and reports it.
        () => '',
      )
      .then((text) => {
        if (!abort.signal.aborted) status.value = text;
      });
    return () => abort.abort();
  }, [active.value, messages.value, running.value]);

  return <span class="read-ahead muted">{status}</span>;
}
