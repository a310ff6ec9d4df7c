import type { JSX } from 'preact';
import { active } from '../models/active-model.js';
import { ModelGate } from '../models/model-gate.js';
import { Icon } from '../ui/icon.js';
import { EXAMPLES } from './examples.js';
import {
  compare,
  compiled,
  exampleName,
  masked,
  prompt,
  running,
  schemaText,
  showExample,
  unmasked,
} from './experiment.js';
import { OutputPane, TOKEN_KINDS } from './output-pane.js';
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
        <div class="panel padded wide">{active.value ? <PromptForm /> : <ModelGate />}</div>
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

function SchemaEditor(): JSX.Element {
  return (
    <section class="panel schema" aria-labelledby="schema-title">
      <header class="panel-head">
        <h2 id="schema-title">JSON Schema</h2>
        <select
          aria-label="Example"
          value={exampleName.value}
          disabled={running.value !== undefined}
          onChange={(event) => showExample(EXAMPLES[event.currentTarget.selectedIndex])}
        >
          {EXAMPLES.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </header>
      <textarea
        aria-label="Schema"
        aria-describedby="schema-report"
        aria-invalid={compiled.value.problem !== undefined}
        autocapitalize="off"
        spellcheck={false}
        value={schemaText.value}
        onInput={(event) => (schemaText.value = event.currentTarget.value)}
      />
      <footer id="schema-report" aria-live="polite">
        <SchemaReport />
      </footer>
    </section>
  );
}

function SchemaReport(): JSX.Element {
  const result = compiled.value;
  if (result.problem !== undefined) return <p class="problem">{result.problem}</p>;
  if (result.report.length === 0) {
    return (
      <p class="enforced">
        <Icon name="check" /> The mask enforces every keyword.
      </p>
    );
  }
  return (
    <>
      <p>The mask leaves these to the validator, which checks them afterwards:</p>
      <ul>
        {result.report.map(({ pointer, keyword }) => (
          <li key={`${pointer} ${keyword}`}>
            <code class="badge warn">{keyword}</code> at {pointer ? <code>{pointer}</code> : 'the root'}
          </li>
        ))}
      </ul>
    </>
  );
}

function PromptForm(): JSX.Element {
  const model = active.value?.model;
  const result = compiled.value;
  const ready = result.problem === undefined && prompt.value.trim() !== '';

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
        value={prompt.value}
        onInput={(event) => (prompt.value = event.currentTarget.value)}
      />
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
