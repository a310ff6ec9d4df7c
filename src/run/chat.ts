import { ToolmaskError } from '../errors.js';
import { BOOLEAN, checkOptions, SIGNAL, STRING } from '../options.js';
import { compilePlan } from '../plan/plan.js';
import type { Tools } from '../plan/tool.js';
import type { Content, Message } from '../template/messages.js';
import { pendingCall } from './calls/pending.js';
import type { Decision } from './calls/resume.js';
import { ChatHistory } from './chat-history.js';
import { ChatImages } from './chat-images.js';
import { ContextWindow } from './context-window.js';
import { countTokens, type TokenCounts } from './count-tokens.js';
import type { PendingCall, Run } from './events.js';
import { userMessage } from './history.js';
import type { Host } from './host.js';
import { CHAT_RULES, type ChatOptions, SEND_RULES, type SendOptions } from './options.js';
import { type Prepared, type PrepareOptions, prepare } from './prepare.js';
import { type ChatRequest, resultOf, serve } from './request.js';
import type { PromptContext, RunContext } from './run-context.js';
import { RunQueue } from './run-queue.js';
import { following, throwIfStopped, unlessStopped } from './stopping.js';
import { startStream } from './stream.js';

export interface Chat<T extends Tools = Tools> {
  /**
   * The history: plain JSON in OpenAI's shape, without `system` or retry feedback. Assign to it to edit, regenerate or
   * restore. Each change replaces the array.
   */
  messages: readonly Message[];
  /** The one call that waits for `approve`, `deny` or `answer`. It follows from `messages`, so it survives a reload. */
  readonly pending: PendingCall<T> | undefined;
  /** Sends a message, or with `null` goes on from the history. The run starts once this chat's earlier ones end. */
  send(content: Content | null, options?: SendOptions<T>): Run<T>;
  /**
   * Runs the pending call, and goes on. Any other id gives a failed run and changes nothing.
   *
   * @example
   * if (chat.pending && confirm(`Run ${chat.pending.name}?`)) await chat.approve(chat.pending.id).result;
   */
  approve(id: string, options?: SendOptions<T>): Run<T>;
  /** Tells the model that the user declined the pending call, and why if there is a reason, and goes on. */
  deny(id: string, reason?: string, options?: SendOptions<T>): Run<T>;
  /** Gives the output of the pending call, whose tool has no `execute`, and goes on. */
  answer(id: string, output: unknown, options?: SendOptions<T>): Run<T>;
  /**
   * Reads the system text, the tools and the history ahead of the next message, so that its reply starts sooner. Any
   * other request goes first.
   *
   * @example
   * input.onfocus = () => chat.prepare({ store: true });
   */
  prepare(options?: PrepareOptions): Promise<Prepared>;
  /** The size of the prompt as it stands, and each tool's part in it. */
  countTokens(): Promise<TokenCounts>;
}

export function createChat(host: Host, chatOptions?: ChatOptions): Chat {
  const {
    system,
    tools,
    format,
    refusals,
    overflow,
    messages = [],
    ...defaults
  } = checkOptions(chatOptions, CHAT_RULES);
  const settings = { system, tools, format, refusals, overflow };
  const fixedTools = typeof tools === 'function' ? {} : tools;
  // A bad tool or format is reported here, where it was written. The plan caches the work.
  compilePlan({ template: host.template, tools: fixedTools, format, refusals });

  const history = new ChatHistory(host.template, messages);
  const window = new ContextWindow(host.engine.contextSize);
  const images = new ChatImages(host.images ? host.engine.readImage : undefined);
  const chat = { host, settings, history, window, images };
  const queue = new RunQueue();
  let derived: { from?: readonly Message[]; pending?: PendingCall } = {};

  function pending(): PendingCall | undefined {
    const from = history.messages;
    if (derived.from !== from) derived = { from, pending: pendingCall(from, fixedTools) };
    return derived.pending;
  }

  /** `readRequest` is called at once. What it throws fails the run, since no method of a chat throws. */
  function start(given: SendOptions | undefined, readRequest: () => ChatRequest): Run {
    const run = (earlierRuns: Promise<unknown>): Run =>
      startStream((emit, delivered) =>
        resultOf(host, async (progress) => {
          const request = readRequest();
          // The turn after a decision is not the first since the user spoke, so a default that demands a call is spent.
          const spent = request.decision && defaults.toolChoice !== 'none' ? { toolChoice: undefined } : {};
          const options = { ...defaults, ...spent, ...checkOptions(given, SEND_RULES) };
          return following([host.engine.closed, options.signal], async (controller) => {
            const { signal } = controller;
            await unlessStopped(signal, earlierRuns);
            throwIfStopped(signal);
            const callApp: RunContext['callApp'] = (callback) => queue.callApp(callback, signal);
            const context = { ...chat, options, signal, progress, emit, delivered, callApp };
            return serve(request, context, controller);
          });
        }),
      );
    return queue.add(run, given?.signal);
  }

  /** For work that only looks at the prompt, and so need not wait for the chat's runs. */
  function outsideRuns<Result>(given: AbortSignal | undefined, work: (context: PromptContext) => Promise<Result>) {
    return following([host.engine.closed, given], async ({ signal }) => {
      throwIfStopped(signal);
      return work({ ...chat, options: defaults, signal, callApp: (callback) => callback() });
    });
  }

  function decide(id: string, decision: Decision, options?: SendOptions): Run {
    return start(options, () => {
      if (decision.type === 'deny') checkOptions({ reason: decision.reason }, { reason: STRING });
      // Other libraries' histories may give several calls one id, so a second click is also told by the results since.
      const state = () => JSON.stringify([pending(), history.messages.length]);
      const seen = state();
      const check = () => {
        if (pending()?.id === id && id !== undefined && state() === seen) return;
        const problem = `The call ${JSON.stringify(id)} is not waiting. Pass the \`id\` of \`chat.pending\`.`;
        throw new ToolmaskError('not-pending', problem);
      };
      check();
      return { decision, check };
    });
  }

  return {
    get messages() {
      return history.messages;
    },
    set messages(assigned) {
      history.assign(assigned);
    },
    get pending() {
      return pending();
    },
    send: (content, options) =>
      start(options, () => (content === null ? {} : { message: images.capture(userMessage(content, host.images)) })),
    approve: (id, options) => decide(id, { type: 'approve' }, options),
    deny: (id, reason, options) => decide(id, { type: 'deny', reason }, options),
    answer: (id, output, options) => decide(id, { type: 'answer', output }, options),
    async prepare(options) {
      const { store, signal } = checkOptions(options, { store: BOOLEAN, signal: SIGNAL });
      return outsideRuns(signal, (context) => prepare(context, store));
    },
    countTokens: () => outsideRuns(undefined, countTokens),
  };
}
