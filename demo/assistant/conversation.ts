import { batch, computed, signal } from '@preact/signals';
import type { Chat, Message, Run, RunResult, SendOptions } from 'toolmask';
import { active, deactivateIfDead } from '../models/active-model.js';
import { timeTokens } from '../models/speed.js';
import { openSaved } from '../storage/saved.js';
import { DECLINED, taskTools } from '../tasks/tools.js';
import { type Entry, entriesOf, withEvent, withoutLastReply } from './entries.js';
import { savedMessages } from './saved-messages.js';

const SYSTEM = "You keep the user's task list. Use the tools to read or change it. Reply in one short sentence.";
const MAX_TOKENS = 512;
const THINKING_BUDGET = 256;

const saved = await openSaved('chat', savedMessages, []);

/** The run in progress. Its history is ahead of the saved one, which is written in the background. */
const live = signal<{ messages: readonly Message[]; stop(): void }>();
const draft = signal<readonly Entry[]>([]);
const messages = computed(() => live.value?.messages ?? saved.current.value);
const chat = computed(() => active.value?.model.chat({ system: SYSTEM, tools: () => taskTools.value }));

export const thinkFirst = signal(false);
export const lastResult = signal<RunResult>();
/** Whether the prompt has had to leave out the start of the chat. */
export const trimmed = signal(false);

export const running = computed(() => live.value !== undefined);
export const entries = computed(() => [...entriesOf(messages.value), ...draft.value]);
export const endsWithReply = computed(() => withoutLastReply(messages.value).length < messages.value.length);

/** The call that waits follows from the messages, whichever tab wrote them. */
export const awaitingApproval = computed(() =>
  running.value ? undefined : active.value?.model.chat({ tools: taskTools.value, messages: messages.value }).pending,
);

/** Starts a run on a chat that holds the history. */
type Start = (chat: Chat, options: SendOptions) => Run;

const goOn: Start = (current, options) => current.send(null, options);

let lastToolChoice: SendOptions['toolChoice'];

export function send(text: string, toolChoice: SendOptions['toolChoice']): Promise<void> {
  lastToolChoice = toolChoice;
  return continueFrom([...messages.value, { role: 'user', content: text }]);
}

/** Writes the last reply again, or the missing one if the run was cut short. */
export function regenerate(): Promise<void> {
  return continueFrom(withoutLastReply(messages.value));
}

export function answerCall(id: string, approved: boolean): Promise<void> {
  return continueFrom(messages.value, (current, options) =>
    approved ? current.approve(id, options) : current.deny(id, DECLINED, options),
  );
}

export function stop(): void {
  live.value?.stop();
}

export async function startOver(): Promise<void> {
  await save([]);
  batch(() => {
    draft.value = [];
    lastResult.value = undefined;
    trimmed.value = false;
  });
}

function save(history: readonly Message[]): Promise<void> {
  return saved.change(() => history);
}

/** Saves a history, so that a reload cannot lose it, and has the model go on from it if one is running. */
async function continueFrom(history: readonly Message[], start = goOn): Promise<void> {
  if (running.value) return;
  const abort = new AbortController();
  const show = (messages: readonly Message[]): void => {
    live.value = { messages, stop: () => abort.abort() };
  };
  batch(() => {
    show(history);
    draft.value = [];
    lastResult.value = undefined;
  });
  try {
    await save(history);
    await runModel(history, start, abort.signal, show);
  } finally {
    live.value = undefined;
  }
}

async function runModel(
  history: readonly Message[],
  start: Start,
  signal: AbortSignal,
  show: (messages: readonly Message[]) => void,
): Promise<void> {
  const current = chat.value;
  if (!current) return;
  let onToken = timeTokens();
  current.messages = history;
  const run = start(current, {
    signal,
    toolChoice: history.at(-1)?.role === 'user' && offered(lastToolChoice) ? lastToolChoice : 'auto',
    thinking: thinkFirst.value && { budget: THINKING_BUDGET },
    maxTokens: MAX_TOKENS,
    onToken: (token) => onToken(token),
  });
  for await (const event of run) {
    batch(() => {
      draft.value = withEvent(draft.value, event);
      if (event.type === 'overflow') trimmed.value = true;
      if ('messages' in event) show(event.messages);
    });
    if ('messages' in event) await save(event.messages);
    if (event.type === 'turn-end' || event.type === 'retry') onToken = timeTokens();
  }
  const result = await run.result;
  // A call that was cut off never runs, so its card goes.
  draft.value = draft.value.filter((entry) => entry.kind !== 'call');
  lastResult.value = result;
  if (result.error) deactivateIfDead(result.error);
}

/** A tool that names tasks goes when the list empties. */
function offered(choice: SendOptions['toolChoice']): boolean {
  return typeof choice !== 'object' || choice.name in taskTools.value;
}
