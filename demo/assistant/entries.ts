import type { ChatDraft, Content, Message, ToolCall } from 'toolmask';

/** What the chat shows. A `note` is the page's own remark, and never reaches the model. */
export type Entry = { kind: 'user' | 'reasoning' | 'text' | 'note'; text: string } | CallEntry;

export interface CallEntry {
  kind: 'call';
  id: string;
  name: string;
  input: unknown;
  /** `'pending'`: valid, but with no result yet. */
  state: 'writing' | 'pending' | 'done' | 'failed' | 'declined';
  result?: string;
}

/** How the library begins the result of a call that threw or was cancelled. */
const FAILURE = 'Error: ';
/** The library's words for a denial, and those in chats that release 1.0 saved. */
const DECLINED = /^(The user declined this call|The user chose to keep this task)/;

const NOTES = {
  stopped: 'Stopped before the reply was finished.',
  unchanged: 'The list was not changed.',
};

export function entriesOf(messages: readonly Message[], draft?: ChatDraft): Entry[] {
  const results = new Map<string, string>();
  for (const message of messages) {
    if (message.role === 'tool') results.set(message.tool_call_id, textOf(message.content));
  }

  const entries: Entry[] = [];
  let hasChangedList = false;
  for (const [index, message] of messages.entries()) {
    if (message.role === 'user') {
      if (index > 0 && messages[index - 1].role !== 'assistant') entries.push({ kind: 'note', text: NOTES.stopped });
      entries.push({ kind: 'user', text: textOf(message.content) });
      hasChangedList = false;
    }
    if (message.role !== 'assistant') continue;
    const calls = (message.tool_calls ?? []).map((call) => callEntry(call, results.get(call.id)));
    entries.push(...said(message.reasoning_content ?? '', textOf(message.content)), ...calls);
    hasChangedList ||= calls.some(({ name, state }) => state === 'done' && name !== 'list_tasks');
    if (message.stopped) entries.push({ kind: 'note', text: NOTES.stopped });
    // A small model may report a change that it never made, so the page says what is so.
    else if (calls.length === 0 && !hasChangedList) entries.push({ kind: 'note', text: NOTES.unchanged });
  }

  if (!draft) return entries;
  const calls = draft.calls.map((call): Entry => ({ kind: 'call', ...call, state: 'writing' }));
  return [...entries, ...said(draft.reasoning, draft.text), ...calls];
}

function said(reasoning: string, text: string): Entry[] {
  const parts = [
    { kind: 'reasoning', text: reasoning },
    { kind: 'text', text },
  ] as const;
  return parts.filter(({ text }) => text.trim());
}

function callEntry({ id, function: { name, arguments: raw } }: ToolCall, result: string | undefined): CallEntry {
  const input: unknown = typeof raw === 'string' ? JSON.parse(raw) : raw;
  const call = { kind: 'call', id, name, input } as const;
  if (result === undefined) return { ...call, state: 'pending' };
  if (DECLINED.test(result)) return { ...call, state: 'declined' };
  return result.startsWith(FAILURE)
    ? { ...call, state: 'failed', result: result.slice(FAILURE.length) }
    : { ...call, state: 'done', result };
}

function textOf(content: Content | null | undefined): string {
  if (typeof content === 'string') return content;
  return (content ?? []).map((part) => (part.type === 'text' ? part.text : '')).join('');
}
