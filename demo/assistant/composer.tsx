import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import * as z from 'zod/mini';
import { keptInTab } from '../storage/kept-in-tab.js';
import { TOOL_LABELS, type WaitingCall } from '../tasks/questions.js';
import { Icon } from '../ui/icon.js';
import { chat, running, start, thinkFirst } from './conversation.js';
import { decide, readAnswer } from './decisions.js';
import { ReadAhead } from './read-ahead.js';

const text = keptInTab('message', z.string(), '');

export function Composer({ canThink }: { canThink: boolean }): JSX.Element {
  const field = useRef<HTMLTextAreaElement>(null);
  const tool = useSignal<WaitingCall['name'] | ''>('');
  const isReadingAnswer = useSignal(false);
  const isBusy = running.value || isReadingAnswer.value;
  const ready = text.value.trim() !== '' && !isBusy;

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (!text.value.trim() || running.value || isReadingAnswer.value) return;
    const message = text.value.trim();
    const choice = tool.value ? { toolChoice: { name: tool.value } } : {};
    const before = chat.messages.length;
    text.value = tool.value = '';
    field.current?.focus();
    const { pending } = chat;
    if (pending && !pending.question && !choice.toolChoice) {
      isReadingAnswer.value = true;
      const agrees = await readAnswer(message);
      isReadingAnswer.value = false;
      if (agrees !== undefined) return decide(pending, agrees);
    }
    await start((options) => chat.send(message, { ...options, ...choice }));
    // The chat takes back a message that it cannot use, such as one that is too long.
    if (chat.messages.length === before) text.value ||= message;
  }

  function stop(): void {
    chat.stop();
    field.current?.focus();
  }

  return (
    <form class="composer stack" onSubmit={submit}>
      <textarea
        ref={field}
        aria-label="Message"
        placeholder="Add, finish, change or delete a task"
        rows={1}
        enterkeyhint="send"
        value={text.value}
        onInput={(event) => (text.value = event.currentTarget.value)}
        onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && !event.isComposing && submit(event)}
      />
      <div class="row">
        <select
          aria-label="Tool"
          value={tool.value}
          onChange={(event) => (tool.value = event.currentTarget.value as WaitingCall['name'])}
        >
          <option value="">Any tool</option>
          {Object.entries(TOOL_LABELS).map(([name, label]) => (
            <option key={name} value={name}>
              {label}
            </option>
          ))}
        </select>
        {canThink && (
          <label class="row muted">
            <input type="checkbox" checked={thinkFirst.value} onChange={() => (thinkFirst.value = !thinkFirst.value)} />
            Think
          </label>
        )}
        <ReadAhead />
        {running.value ? (
          <button key="stop" type="button" onClick={stop}>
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
