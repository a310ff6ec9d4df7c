import type { JSX } from 'preact';
import type { ReportEntry } from 'toolmask/core';
import { Icon } from '../ui/icon.js';
import { draft, drafts, edit, isOwn, removeDraft, show } from './drafts.js';
import { checked } from './experiment.js';

export function SchemaEditor(): JSX.Element {
  return (
    <section class="panel schema" aria-labelledby="schema-title">
      <header class="panel-head">
        <h2 id="schema-title">JSON Schema</h2>
        <div class="row">
          {isOwn(draft.value) && (
            <button type="button" class="quiet square" aria-label={`Delete ${draft.value.name}`} onClick={removeDraft}>
              <Icon name="cross" />
            </button>
          )}
          <select aria-label="Example" value={draft.value.name} onChange={(event) => show(event.currentTarget.value)}>
            {drafts.value.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </div>
      </header>
      <textarea
        aria-label="Schema"
        aria-describedby="schema-report"
        aria-invalid={checked.value.problem !== undefined}
        autocapitalize="off"
        spellcheck={false}
        value={draft.value.schema}
        onInput={(event) => edit({ schema: event.currentTarget.value })}
      />
      <footer id="schema-report" class="stack" aria-live="polite">
        <SchemaReport />
      </footer>
    </section>
  );
}

function SchemaReport(): JSX.Element {
  const result = checked.value;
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
      <Keywords
        tone="bad"
        lead="Nothing checks these as they were meant. Each is misspelt, misplaced, data or an unknown format:"
        entries={result.report.filter(({ unchecked }) => unchecked)}
      />
      <Keywords
        tone="warn"
        lead="The mask leaves these to the validator, which checks them afterwards:"
        entries={result.report.filter(({ unchecked }) => !unchecked)}
      />
    </>
  );
}

function Keywords({ lead, tone, entries }: { lead: string; tone: string; entries: ReportEntry[] }): JSX.Element | null {
  if (entries.length === 0) return null;
  return (
    <div>
      <p>{lead}</p>
      <ul>
        {entries.map(({ pointer, keyword }) => (
          <li key={`${pointer} ${keyword}`}>
            <code class={`badge ${tone}`}>{keyword}</code> at {pointer ? <code>{pointer}</code> : 'the root'}
          </li>
        ))}
      </ul>
    </div>
  );
}
