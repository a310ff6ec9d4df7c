import { signal, useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { taskTools } from '../tasks/tools.js';
import { Icon } from '../ui/icon.js';
import { awaitingApproval, running, send, stop, thinkFirst } from './conversation.js';

/** Outside the component, so that a look at another page does not lose it. */
const text = signal('');

export function Composer({ canThink }: { canThink: boolean }): JSX.Element {
  const field = useRef<HTMLTextAreaElement>(null);
  const picked = useSignal('');
  const toolNames = Object.keys(taskTools.value);
  const tool = toolNames.includes(picked.value) ? picked.value : '';
  const ready = text.value.trim() !== '' && !running.value && !awaitingApproval.value;

  function submit(event: Event): void {
    event.preventDefault();
    if (!ready) return;
    void send(text.value.trim(), tool ? { name: tool } : 'auto');
    text.value = picked.value = '';
    field.current?.focus();
  }

  function stopReply(): void {
    stop();
    field.current?.focus();
  }

  return (
    <form class="composer stack" onSubmit={submit}>
      <textarea
        ref={field}
        aria-label="Message"
        placeholder={awaitingApproval.value ? 'Answer the request above first' : 'Add, finish or delete a task'}
        rows={1}
        enterkeyhint="send"
        value={text.value}
        onInput={(event) => (text.value = event.currentTarget.value)}
        onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && !event.isComposing && submit(event)}
      />
      <div class="row">
        <select aria-label="Tool" value={tool} onChange={(event) => (picked.value = event.currentTarget.value)}>
          <option value="">Any tool</option>
          {toolNames.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
        {canThink && (
          <label class="row muted">
            <input type="checkbox" checked={thinkFirst.value} onChange={() => (thinkFirst.value = !thinkFirst.value)} />
            Think
          </label>
        )}
        {running.value ? (
          <button key="stop" type="button" onClick={stopReply}>
            <Icon name="stop" /> Stop
          </button>
        ) : (
          <button key="send" type="submit" class="primary" disabled={!ready}>
            <Icon name="send" /> Send
          </button>
        )}
      </div>
    </form>
  );
}
