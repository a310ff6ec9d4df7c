import type { JSX } from 'preact';
import { LocalCopyOffer } from '../dev/local-copy-offer.js';
import { isUnusable, lastSource, loading } from './active-model.js';
import { choiceFor, DEFAULT_MODEL, LOCAL_COPY } from './catalogue.js';
import { LoadStatus } from './load-status.js';
import { ModelOffer } from './model-offer.js';
import { storedModels } from './stored-models.js';

const KEEPING = { kept: 'It works offline.', fits: 'It downloads once, then works offline.', 'no-room': '' };

/** Stands in for a page's controls until a model is running. */
export function ModelGate(): JSX.Element {
  if (loading.value) return <LoadStatus />;
  const choice = choiceFor(nearestToHand());
  return (
    <div class="stack">
      <ModelOffer
        key={choice.source}
        choice={choice}
        primary
        note={(keeping) => (
          <>
            {KEEPING[keeping]} Or <a href="#models">choose another model</a>.
          </>
        )}
      />
      {import.meta.env.MODE === 'development' && choice !== LOCAL_COPY && <LocalCopyOffer />}
    </div>
  );
}

/** What is on this device comes before any new download. */
function nearestToHand(): string {
  const stored = storedModels.value.filter(({ source }) => !isUnusable(source));
  const last = lastSource();
  const best = stored.find(({ source }) => source === last) ?? stored.find(({ cached }) => cached) ?? stored.at(0);
  return best?.source ?? last ?? DEFAULT_MODEL.source;
}
