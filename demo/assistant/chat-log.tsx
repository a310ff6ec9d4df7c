import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { active } from '../models/active-model.js';
import { Icon, Spinner } from '../ui/icon.js';
import { ProgressBar } from '../ui/progress-bar.js';
import { CallCard } from './call-card.js';
import { chat, entries, reuse, running, start, state, trimmed } from './conversation.js';
import { type Entry, isPagesOwn } from './entries.js';

/** A reader who is this close to the end, in pixels, is following the chat. */
const FOLLOW_DISTANCE = 48;

export function ChatLog(): JSX.Element {
  const log = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const list = entries.value;
  const last = list.at(-1);
  const { status, progress, pending } = state.value;

  useLayoutEffect(() => {
    if (following.current || last?.kind === 'user') log.current?.scrollTo(0, log.current.scrollHeight);
  });

  // A phone's keyboard, or a turn of the screen, must not hide a question that waits at the end.
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ target }]) => following.current && target.scrollTo(0, target.scrollHeight));
    observer.observe(log.current as HTMLElement);
    return () => observer.disconnect();
  }, []);

  function onScroll({ scrollHeight, scrollTop, clientHeight }: HTMLElement): void {
    following.current = scrollHeight - scrollTop - clientHeight < FOLLOW_DISTANCE;
  }

  return (
    // Announcing each token would drown a screen reader. The page announces the finished reply instead.
    <div
      class="chat-log"
      role="log"
      aria-label="Messages"
      aria-live="off"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and a keyboard must be able to scroll it
      tabIndex={0}
      ref={log}
      onScroll={(event) => onScroll(event.currentTarget)}
    >
      {list.map((entry, index) => (
        <LogEntry key={index} entry={entry} growing={running.value && entry === last} />
      ))}
      {status === 'loading' && !active.value && (
        <p class="muted row">
          <Spinner /> This goes on once a model is running.
        </p>
      )}
      {status === 'reading' && (
        <ProgressBar
          label={progress?.learning ? 'Learning' : 'Reading'}
          share={progress && progress.done / progress.total}
        />
      )}
      {status === 'paused' && <Choices choices={pending?.question?.choices} />}
      {status === 'idle' && <Ending />}
    </div>
  );
}

function LogEntry({ entry, growing }: { entry: Entry; growing: boolean }): JSX.Element {
  if (entry.kind === 'call') return <CallCard call={entry} />;
  if (entry.kind === 'note') return <p class="note muted">{entry.text}</p>;
  if (entry.kind === 'reasoning') {
    return (
      <details class="reasoning muted" open={growing}>
        <summary>Reasoning</summary>
        <p>{entry.text.trim()}</p>
      </details>
    );
  }
  return (
    <p class={entry.kind === 'user' ? 'from-user' : 'from-model'}>
      <span class="unseen">{entry.kind === 'user' ? 'You: ' : 'Assistant: '}</span>
      {entry.text.trim()}
    </p>
  );
}

function Choices({ choices = [] }: { choices?: readonly string[] }): JSX.Element {
  return (
    <div class="row">
      {choices.map((choice) => (
        <button key={choice} type="button" onClick={() => start((options) => chat.send(choice, options))}>
          {choice}
        </button>
      ))}
    </div>
  );
}

function Ending(): JSX.Element {
  const { messages } = state.value;
  const [last, before] = [messages.at(-1), messages.at(-2)];
  const hasReply = last?.role === 'assistant';
  // The page's own words would come out the same, and a call that the user declined needs no reply.
  const lastEntry = entries.value.at(-1);
  const isFinal = hasReply ? isPagesOwn(last, before) : lastEntry?.kind === 'call' && lastEntry.state === 'declined';
  return (
    <div class="row ending">
      {active.value && !isFinal && (
        <button type="button" class="quiet" onClick={() => start((options) => chat.regenerate(options))}>
          <Icon name="redo" /> {hasReply ? 'Regenerate' : 'Continue'}
        </button>
      )}
      {reuse.value && (
        <span class="muted reuse">
          Reused {reuse.value.done} of {reuse.value.total} prompt tokens
        </span>
      )}
      {trimmed.value && <span class="muted">The chat is long, so the model no longer sees its start.</span>}
    </div>
  );
}
