import type { JSX } from 'preact';
import type { TokenReport } from 'toolmask';
import { formatCount } from '../ui/format.js';
import { Icon, Spinner } from '../ui/icon.js';
import { type Attempt, checked, isOutOfDate } from './experiment.js';

export const TOKEN_KINDS: Record<TokenReport['kind'], string> = {
  free: 'the model’s own pick',
  corrected: 'its pick was banned, so it chose again',
  forced: 'the only choice, so it was not sampled',
};

export function OutputPane({ title, attempt }: { title: string; attempt: Attempt }): JSX.Element {
  const { state, tokens, problem } = attempt;
  // The end token has no text of its own.
  const ended = state === 'valid' || state === 'invalid';
  return (
    <section class="panel output" aria-label={title}>
      <header class="panel-head">
        <h2>{title}</h2>
        <span role="status">
          {state !== 'idle' && <span class="unseen">{title}: </span>}
          <Verdict attempt={attempt} />
        </span>
      </header>
      <p class="tokens">
        {state === 'idle' && <span class="muted">The model’s tokens will appear here.</span>}
        {tokens.map(({ text, kind }, index) => (
          <span key={index} class={`token ${kind}`} title={`${kind}: ${TOKEN_KINDS[kind]}`}>
            {text || (ended && index === tokens.length - 1 && <i>end</i>)}
          </span>
        ))}
      </p>
      {problem && !isOutOfDate.value && <p class="problem">{problem}</p>}
      {tokens.length > 0 && <footer class="muted">{tally(tokens)}</footer>}
    </section>
  );
}

function tally(tokens: readonly TokenReport[]): string {
  const counts = Object.keys(TOKEN_KINDS)
    .map((kind) => ({ kind, count: tokens.filter((token) => token.kind === kind).length }))
    .filter(({ count }) => count > 0);
  return `${formatCount(tokens.length, 'token')}: ${counts.map(({ kind, count }) => `${count} ${kind}`).join(', ')}`;
}

function Verdict({ attempt: { state, tokens } }: { attempt: Attempt }): JSX.Element | null {
  if (isOutOfDate.value && state !== 'queued' && state !== 'running') return <span class="badge">Out of date</span>;
  const result = checked.value;
  if (state === 'valid' && result.problem === undefined && result.report.some(({ unchecked }) => unchecked)) {
    return <span class="badge warn">Only partly checked</span>;
  }
  switch (state) {
    case 'idle':
      return null;
    case 'queued':
      return <span class="badge">Next</span>;
    case 'running':
      return (
        <span class="badge">
          <Spinner /> {tokens.length === 0 ? 'Reading the prompt' : 'Writing'}
        </span>
      );
    case 'valid':
      return (
        <span class="badge good">
          <Icon name="check" /> Valid
        </span>
      );
    case 'invalid':
      return (
        <span class="badge bad">
          <Icon name="cross" /> Invalid
        </span>
      );
    case 'refused':
      return <span class="badge warn">Refused</span>;
    case 'cut-off':
      return <span class="badge warn">Cut off</span>;
    case 'stopped':
      return <span class="badge">Stopped</span>;
    case 'failed':
      return <span class="badge bad">Failed</span>;
  }
}
