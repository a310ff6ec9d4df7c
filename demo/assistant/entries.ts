import type { Content, Message, RunEvent, ToolCall } from 'toolmask';

/** What the chat shows. It is derived from the history, or from the events of a turn that is not in it yet. */
export type Entry = { kind: 'user' | 'reasoning' | 'text'; text: string } | CallEntry;

export interface CallEntry {
  kind: 'call';
  id: string;
  name: string;
  input: unknown;
  /** `'pending'`: valid, but with no result yet. */
  state: 'writing' | 'pending' | 'done' | 'failed';
  result?: string;
}

/** How the library begins the result of a call that threw or was cancelled. */
const FAILURE = 'Error: ';

export function entriesOf(messages: readonly Message[]): Entry[] {
  const results = new Map<string, string>();
  for (const message of messages) {
    if (message.role === 'tool') results.set(message.tool_call_id, textOf(message.content));
  }
  return messages.flatMap((message): Entry[] => {
    if (message.role === 'user') return [{ kind: 'user', text: textOf(message.content) }];
    if (message.role !== 'assistant') return [];
    const said = [
      { kind: 'reasoning', text: message.reasoning_content ?? '' },
      { kind: 'text', text: textOf(message.content) },
    ] as const;
    const calls = (message.tool_calls ?? []).map((call) => callEntry(call, results.get(call.id)));
    return [...said.filter(({ text }) => text.trim()), ...calls];
  });
}

/** The entries of the turn being written, after one more of its events. */
export function withEvent(draft: readonly Entry[], event: RunEvent): readonly Entry[] {
  switch (event.type) {
    case 'text':
    case 'reasoning': {
      const last = draft.at(-1);
      if (last?.kind === event.type) return draft.with(-1, { kind: event.type, text: last.text + event.text });
      return event.text.trim() ? [...draft, { kind: event.type, text: event.text }] : draft;
    }
    case 'call-delta': {
      const { id, name, input } = event;
      const call: CallEntry = { kind: 'call', id, name, input, state: 'writing' };
      const index = draft.findIndex((entry) => entry.kind === 'call' && entry.id === id);
      return index < 0 ? [...draft, call] : draft.with(index, call);
    }
    case 'retry':
    case 'call-start':
    case 'turn-end':
      return [];
    default:
      return draft;
  }
}

/** The history without its closing reply. Calls and their results stay, so writing the reply again repeats no work. */
export function withoutLastReply(messages: readonly Message[]): Message[] {
  const last = messages.at(-1);
  return last?.role === 'assistant' && !last.tool_calls?.length ? messages.slice(0, -1) : [...messages];
}

function callEntry({ id, function: { name, arguments: raw } }: ToolCall, result: string | undefined): CallEntry {
  const input: unknown = typeof raw === 'string' ? JSON.parse(raw) : raw;
  const call = { kind: 'call', id, name, input } as const;
  if (result === undefined) return { ...call, state: 'pending' };
  return result.startsWith(FAILURE)
    ? { ...call, state: 'failed', result: result.slice(FAILURE.length) }
    : { ...call, state: 'done', result };
}

function textOf(content: Content | null | undefined): string {
  if (typeof content === 'string') return content;
  return (content ?? []).map((part) => (part.type === 'text' ? part.text : '')).join('');
}
