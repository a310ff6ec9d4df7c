import type { JSX } from 'preact';
import { lastSource, loading } from './active-model.js';
import { choiceFor, DEFAULT_MODEL } from './catalogue.js';
import { LoadStatus } from './load-status.js';
import { ModelOffer } from './model-offer.js';

/** Stands in for a page's controls until a model is running. */
export function ModelGate(): JSX.Element {
  const choice = choiceFor(lastSource() ?? DEFAULT_MODEL.source);
  return (
    <div class="stack">
      <LoadStatus />
      {!loading.value && (
        <ModelOffer
          key={choice.source}
          choice={choice}
          primary
          note={
            <>
              It downloads once, then works offline. Or <a href="#models">choose another model</a>.
            </>
          }
        />
      )}
    </div>
  );
}
