import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { ModelInfo } from 'toolmask';
import { formatCount } from '../ui/format.js';
import { activate, active, loading, loadProblem } from './active-model.js';
import { CATALOGUE, choiceFor, DEFAULT_MODEL } from './catalogue.js';
import { LoadStatus } from './load-status.js';
import { ModelOffer } from './model-offer.js';
import { DEVICE_NAMES } from './model-status.js';
import { storedModels } from './stored-models.js';

export function ModelsPage(): JSX.Element {
  const lookedUp = useSignal('');
  const sources = new Set([...CATALOGUE, ...storedModels.value].map((entry) => entry.source));
  return (
    <div class="page models-page stack">
      <header class="page-intro stack">
        <h1>Models</h1>
        <p>A model is downloaded once and kept in this browser. It runs here, so nothing you type leaves the page.</p>
      </header>
      <CurrentModel />
      <section class="panel" aria-labelledby="choices-title">
        <header class="panel-head">
          <h2 id="choices-title">Choose a model</h2>
        </header>
        <ul class="divided">
          {[...sources].map((source) => (
            <li key={source} class="padded">
              <ModelOffer choice={choiceFor(source)} primary={source === DEFAULT_MODEL.source} removable />
            </li>
          ))}
        </ul>
      </section>
      <section class="panel" aria-labelledby="own-title">
        <header class="panel-head">
          <h2 id="own-title">Bring your own GGUF</h2>
        </header>
        <div class="divided">
          <div class="padded stack">
            <LookUp onLookUp={(source) => (lookedUp.value = source)} />
            {sources.has(lookedUp.value) ? (
              <p class="muted">{choiceFor(lookedUp.value).name} is in the list above.</p>
            ) : (
              lookedUp.value && <ModelOffer key={lookedUp.value} choice={choiceFor(lookedUp.value)} />
            )}
          </div>
          <FromDisk />
        </div>
      </section>
    </div>
  );
}

function CurrentModel(): JSX.Element | null {
  const section = useRef<HTMLElement>(null);
  const busy = loading.value !== undefined;
  // The button that starts a load may be a screen below its progress.
  useEffect(() => {
    if (busy || loadProblem.value) section.current?.focus();
  }, [busy]);

  if (!busy && !active.value && !loadProblem.value) return null;
  return (
    <section class="panel padded stack" aria-label="Current model" ref={section} tabIndex={-1}>
      <LoadStatus />
      {active.value && <RunningModel name={active.value.name} info={active.value.model.info} />}
    </section>
  );
}

function RunningModel({ name, info }: { name: string; info: ModelInfo }): JSX.Element {
  const onCpu = info.device === 'cpu';
  const facts = {
    Device: `${DEVICE_NAMES[info.device]}, ${onCpu ? formatCount(info.threads, 'thread') : formatCount(info.gpuLayers, 'layer')}`,
    Context: formatCount(info.contextSize, 'token'),
    'Call format': info.format,
    'After a reload': info.stored ? 'Starts from this device' : 'Must be loaded again',
  };
  return (
    <>
      <p role="status">
        <strong>{name}</strong> is running. Try it in the <a href="#assistant">assistant</a> or the{' '}
        <a href="#playground">playground</a>.
      </p>
      <dl class="facts">
        {Object.entries(facts).map(([term, value]) => (
          <div key={term}>
            <dt class="muted">{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {info.deviceReason && <p class="muted">It runs on the CPU. {info.deviceReason}</p>}
      {onCpu && !crossOriginIsolated && (
        <p class="muted">This host sends no COOP and COEP headers, so the CPU is limited to one thread.</p>
      )}
    </>
  );
}

function LookUp({ onLookUp }: { onLookUp(source: string): void }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  function submit(event: Event): void {
    event.preventDefault();
    onLookUp(input.current?.value.trim() ?? '');
  }
  return (
    <form class="stack" onSubmit={submit}>
      <label for="model-source">Hugging Face id or URL</label>
      <div class="field-row">
        <input
          id="model-source"
          ref={input}
          type="text"
          placeholder="owner/repo:Q4_K_M"
          required
          autocapitalize="off"
          spellcheck={false}
        />
        <button type="submit">Look up</button>
      </div>
    </form>
  );
}

function FromDisk(): JSX.Element {
  function open(input: HTMLInputElement): void {
    const file = input.files?.[0];
    // Cleared, so that the same file can be picked again.
    input.value = '';
    if (file) void activate(file);
  }
  return (
    <div class="padded stack">
      <label for="model-file">File from disk</label>
      <input
        id="model-file"
        type="file"
        disabled={loading.value !== undefined}
        onChange={(event) => open(event.currentTarget)}
      />
      <p class="muted">It is read in place, not copied.</p>
    </div>
  );
}
