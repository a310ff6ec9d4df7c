import type { JSX } from 'preact';
import { active } from '../models/active-model.js';
import { ModelGate } from '../models/model-gate.js';
import { draft, edit } from './drafts.js';
import { checked, compare, masked, running, TOKEN_LIMITS, tokenLimit, unmasked } from './experiment.js';
import { OutputPane, TOKEN_KINDS } from './output-pane.js';
import { SchemaEditor } from './schema-editor.js';
import './playground.css';

export function PlaygroundPage(): JSX.Element {
  return (
    <div class="page playground-page">
      <header class="page-intro stack">
        <h1>Mask playground</h1>
        <p>One model, one prompt and one seed, with the mask and without it. Both prompts show the model the schema.</p>
      </header>
      <SchemaEditor />
      <div class="comparison">
        <div class="panel padded wide" tabIndex={-1}>
          {active.value ? <PromptForm /> : <ModelGate />}
        </div>
        <OutputPane title="Mask on" attempt={masked.value} />
        <OutputPane title="Mask off" attempt={unmasked.value} />
        <dl class="legend wide muted">
          {Object.entries(TOKEN_KINDS).map(([kind, meaning]) => (
            <div key={kind}>
              <dt class={`token ${kind}`}>{kind}</dt> <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      </div>
    </div>
  );
}

function PromptForm(): JSX.Element {
  const model = active.value?.model;
  const result = checked.value;
  const ready = result.problem === undefined && draft.value.prompt.trim() !== '';

  function generate(button: HTMLElement): void {
    if (!model || !ready) return;
    // On a phone the output starts below the fold.
    button.closest('.comparison')?.scrollIntoView({ block: 'nearest' });
    void compare(model, result.schema);
  }

  return (
    <div class="prompt">
      <textarea
        aria-label="Prompt"
        rows={2}
        value={draft.value.prompt}
        onInput={(event) => edit({ prompt: event.currentTarget.value })}
      />
      <select
        aria-label="Token limit"
        value={tokenLimit.value}
        onChange={(event) => (tokenLimit.value = Number(event.currentTarget.value))}
      >
        {TOKEN_LIMITS.map((limit) => (
          <option key={limit} value={limit}>
            Up to {limit} tokens
          </option>
        ))}
      </select>
      <button
        type="button"
        class={running.value ? '' : 'primary'}
        disabled={!running.value && !ready}
        onClick={(event) => (running.value ? running.value.abort() : generate(event.currentTarget))}
      >
        {running.value ? 'Stop' : 'Generate'}
      </button>
    </div>
  );
}
