import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { activate, loading } from './active-model.js';
import { choiceFor } from './catalogue.js';
import { ModelOffer } from './model-offer.js';
import { storedModels, storedSpelling } from './stored-models.js';

/** Finds a model by its address. `listed` are the sources that have a row on the page already. */
export function LookUp({ listed }: { listed: readonly string[] }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const result = useRef<HTMLDivElement>(null);
  // Each look-up has a number, so that the same address is asked for again.
  const asked = useSignal({ text: '', number: 0 });
  const found = useSignal({ source: '', number: 0 });

  useEffect(() => {
    const { text, number } = asked.value;
    void storedSpelling(text).then((source) => {
      if (number === asked.value.number) found.value = { source, number };
    });
  }, [asked.value, storedModels.value]);

  // On a phone the result starts below the fold, and grows when the host has answered.
  useEffect(() => {
    const observer = new ResizeObserver(
      ([{ target }]) => found.value.source && target.scrollIntoView({ block: 'nearest' }),
    );
    observer.observe(result.current as HTMLElement);
    return () => observer.disconnect();
  }, []);

  function submit(event: Event): void {
    event.preventDefault();
    asked.value = { text: input.current?.value.trim() ?? '', number: asked.value.number + 1 };
  }

  const { source, number } = found.value;
  return (
    <div class="padded stack">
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
      <div ref={result}>
        {listed.includes(source) ? (
          <p class="muted">{choiceFor(source).name} is in the list above.</p>
        ) : (
          source && <ModelOffer key={number} choice={choiceFor(source)} typed />
        )}
      </div>
    </div>
  );
}

export function FromDisk(): JSX.Element {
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
