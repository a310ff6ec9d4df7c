import type { JSX } from 'preact';
import { LocalCopyOffer } from '../dev/local-copy-offer.js';
import { SpeedTest } from '../speed-test/speed-test.js';
import { active } from './active-model.js';
import { CATALOGUE, choiceFor, DEFAULT_MODEL, LOCAL_COPY } from './catalogue.js';
import { CurrentModel } from './current-model.js';
import { ModelOffer } from './model-offer.js';
import { FromDisk, LookUp } from './own-model.js';
import { storedModels } from './stored-models.js';

export function ModelsPage(): JSX.Element {
  const sources = [...new Set([...CATALOGUE, ...storedModels.value].map((entry) => entry.source))];
  const rows = sources.filter((source) => import.meta.env.MODE !== 'development' || source !== LOCAL_COPY.source);
  return (
    <div class="page models-page stack">
      <header class="page-intro stack">
        <h1>Models</h1>
        <p>A model is downloaded once and kept in this browser. It runs here, so nothing you type leaves the page.</p>
      </header>
      <CurrentModel />
      <section class="panel" aria-labelledby="choices-title" tabIndex={-1}>
        <header class="panel-head">
          <h2 id="choices-title">Choose a model</h2>
        </header>
        <ul class="divided">
          {import.meta.env.MODE === 'development' && (
            <li class="padded">
              <LocalCopyOffer removable />
            </li>
          )}
          {rows.map((source) => (
            <li key={source} class="padded">
              <ModelOffer
                choice={choiceFor(source)}
                primary={source === DEFAULT_MODEL.source && !active.value}
                removable
              />
            </li>
          ))}
        </ul>
      </section>
      <SpeedTest />
      <section class="panel" aria-labelledby="own-title" tabIndex={-1}>
        <header class="panel-head">
          <h2 id="own-title">Bring your own GGUF</h2>
        </header>
        <div class="divided">
          <LookUp listed={sources} />
          <FromDisk />
        </div>
      </section>
    </div>
  );
}
