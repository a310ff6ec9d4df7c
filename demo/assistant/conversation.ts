import { batch, computed, effect, signal } from '@preact/signals';
import {
  clearPrompts,
  createChat,
  type Message,
  type PrepareOptions,
  type ReplyOptions,
  type Run,
  type RunResult,
} from 'toolmask';
import { deactivateIfDead, runningModel } from '../models/active-model.js';
import { timeTokens } from '../models/speed.js';
import { countAsWork } from '../models/work.js';
import { openSaved } from '../storage/saved.js';
import { entriesOf } from './entries.js';
import { ASSISTANT } from './instructions.js';
import { savedMessages, withCurrentTools } from './saved-messages.js';

const THINKING_BUDGET = 256;

const saved = await openSaved('chat', savedMessages, []);

export const chat = createChat(runningModel, { ...ASSISTANT, messages: withCurrentTools(saved.current.value) });
export const state = signal(chat.state);
chat.subscribe((next) => (state.value = next));

export const messages = computed(() => state.value.messages);
export const running = computed(() => !['idle', 'paused'].includes(state.value.status));
export const entries = computed(() => entriesOf(messages.value, state.value.draft));

export const thinkFirst = signal(false);
/** Whether the prompt has had to leave out the start of the chat. */
export const trimmed = signal(false);
/** How much of the last run's first prompt the model had read before. */
export const reuse = signal<{ done: number; total: number }>();
/** The chat that New chat cleared, until another begins. */
export const cleared = signal<readonly Message[]>();

let lastSaved = chat.messages;
effect(() => {
  if (messages.value === lastSaved) return;
  const history = messages.value;
  lastSaved = history;
  void saved.change(() => history);
});

saved.onChangeElsewhere = (history) => {
  if (running.value) return;
  batch(() => {
    chat.messages = history;
    lastSaved = chat.messages;
  });
};

/** Starts a run with the page's settings, and notes what the chat's state does not hold. */
export async function start(begin: (options: ReplyOptions) => Run): Promise<RunResult> {
  let onToken = timeTokens();
  // A run that goes on after a question belongs to the message before it.
  if (!chat.pending) reuse.value = undefined;
  cleared.value = undefined;
  const run = begin({ thinking: thinkFirst.value && { budget: THINKING_BUDGET }, onToken: (token) => onToken(token) });
  void countAsWork(run.result);
  for await (const event of run) {
    if (event.type === 'overflow') trimmed.value = true;
    if (event.type === 'progress' && !event.learning) reuse.value ??= event;
    if (event.type === 'turn-end' || event.type === 'retry') onToken = timeTokens();
  }
  const result = await run.result;
  if (result.error) deactivateIfDead(result.error);
  return result;
}

const dismissed = signal<Error>();
/** The last run's error, until the user dismisses it. */
export const error = computed(() => (state.value.error === dismissed.value ? undefined : state.value.error));

export function dismissError(): void {
  dismissed.value = state.value.error;
}

let forgetting: Promise<void> | undefined;

/** Has the model read the chat as it stands, and stores that for the next visit. */
export async function prepare(options: PrepareOptions): ReturnType<typeof chat.prepare> {
  await forgetting;
  return countAsWork(chat.prepare({ store: true, ...options }));
}

/** A stored prompt holds the words of its chat, and of the examples. */
export function forgetPrompts(): void {
  forgetting = clearPrompts().catch(console.warn);
}

export function startOver(): void {
  chat.stop();
  forgetPrompts();
  cleared.value = chat.messages.length > 0 ? chat.messages : undefined;
  chat.messages = [];
  trimmed.value = false;
  reuse.value = undefined;
}

export function undoStartOver(): void {
  chat.messages = cleared.value ?? [];
  cleared.value = undefined;
}
