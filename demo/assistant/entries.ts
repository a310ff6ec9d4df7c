import type { AssistantMessage, ChatDraft, Content, Message, ToolCall, ToolMessage } from 'toolmask';

/** What the chat shows. A `note` is the page's own remark, and never reaches the model. */
export type Entry = { kind: 'user' | 'reasoning' | 'text' | 'note'; text: string } | CallEntry;

export interface CallEntry {
  kind: 'call';
  id: string;
  name: string;
  input: unknown;
  /** `'pending'`: valid, but with no result yet. */
  state: 'writing' | 'pending' | 'done' | 'failed' | 'declined' | 'cancelled' | 'asked';
  result?: string;
}

/** How the library begins the result of a call that threw or was cancelled. */
const FAILURE = 'Error: ';
/** The library's words for a denial, and those in chats that release 1.0 saved. */
const DECLINED = /^(The user declined this call|The user chose to keep this task)/;

const CANCELLED = 'The call was cancelled and did not run.';

const NOTES = {
  stopped: 'Stopped before the reply was finished.',
  unchanged: 'The list was not changed.',
};

export function entriesOf(history: readonly Message[], draft?: ChatDraft): Entry[] {
  // An answer that is being written again stays in the history until the new one is whole.
  const last = history.at(-1);
  const isReplaced = draft && last?.role === 'assistant' && !last.tool_calls;
  const messages = isReplaced ? history.slice(0, -1) : history;
  const results = new Map<string, ToolMessage>();
  for (const message of messages) {
    if (message.role === 'tool') results.set(message.tool_call_id, message);
  }

  const entries: Entry[] = [];
  let hasChangedList = false;
  for (const [index, message] of messages.entries()) {
    if (message.role === 'user') {
      if (messages[index - 1]?.role === 'user') entries.push({ kind: 'note', text: NOTES.stopped });
      entries.push({ kind: 'user', text: textOf(message.content) });
      hasChangedList = false;
    }
    if (message.role !== 'assistant') continue;
    const calls = (message.tool_calls ?? []).map((call) => callEntry(call, results.get(call.id)));
    entries.push(...said(message.reasoning_content ?? '', textOf(message.content)), ...calls);
    hasChangedList ||= calls.some(({ name, state }) => state === 'done' && name !== 'list_tasks');
    if (message.stopped) entries.push({ kind: 'note', text: NOTES.stopped });
    // A small model may report a change that it never made, so the page says what is so.
    else if (calls.length === 0 && !hasChangedList && !isPagesOwn(message, messages[index - 1]))
      entries.push({ kind: 'note', text: NOTES.unchanged });
  }

  if (!draft) return entries;
  const calls = draft.calls.map((call): Entry => ({ kind: 'call', ...call, state: 'writing' }));
  return [...entries, ...said(draft.reasoning, draft.text), ...calls];
}

/** Whether the page wrote this message, as a question or from its tools' replies. */
export function isPagesOwn({ asks }: AssistantMessage, before: Message | undefined): boolean {
  return asks !== undefined || (before?.role === 'tool' && before.reply !== undefined);
}

function said(reasoning: string, text: string): Entry[] {
  const parts = [
    { kind: 'reasoning', text: reasoning },
    { kind: 'text', text },
  ] as const;
  return parts.filter(({ text }) => text.trim());
}

function callEntry(
  { id, function: { name, arguments: raw }, fields }: ToolCall,
  message: ToolMessage | undefined,
): CallEntry {
  const input: unknown = typeof raw === 'string' ? JSON.parse(raw) : raw;
  const call = { kind: 'call', id, name, input } as const;
  if (!message) return { ...call, state: 'pending' };
  if (fields?.open.length) return { ...call, state: 'asked' };
  // A reply is shown as the answer, below the card.
  if (message.reply !== undefined) return { ...call, state: 'done' };
  const result = textOf(message.content);
  if (result.endsWith(CANCELLED)) return { ...call, state: 'cancelled' };
  if (DECLINED.test(result)) return { ...call, state: 'declined' };
  return result.startsWith(FAILURE)
    ? { ...call, state: 'failed', result: result.slice(FAILURE.length) }
    : { ...call, state: 'done', result };
}

function textOf(content: Content | null | undefined): string {
  if (typeof content === 'string') return content;
  return (content ?? []).map((part) => (part.type === 'text' ? part.text : '')).join('');
}
