/**
 * The public `Chat`, and the way into this folder. A chat is a history of messages, and each of its methods starts a
 * run that adds to that history:
 *
 *   chat.ts           checks the arguments, and turns each method into a request
 *   chat-runs.ts      queues the run, gets its model, and keeps `chat.state` in step
 *   serve-request.ts  puts the new message into the history, or sets the last answer aside
 *   tool-loop.ts      goes back and forth between the model's turns and their calls
 *   take-turn.ts      generates one valid turn
 *
 * The history is all that a chat remembers. Even a call that waits for approval follows from it, so a chat that is made
 * from saved messages goes on where the old one stopped.
 */
import { ToolmaskError } from '../../errors.js';
import { BOOLEAN, checkOptions, FUNCTION, SIGNAL, STRING } from '../../options.js';
import { blamingTool, checkDeclaration, listTools } from '../../plan/tools/check-tools.js';
import type { Tools } from '../../plan/tools/tool.js';
import type { Content, Message } from '../../template/messages.js';
import { pendingCall } from '../calls/pending.js';
import type { Decision } from '../calls/resume.js';
import type { Engine } from '../engine.js';
import type { PendingCall, Run } from '../events.js';
import { ChatHistory } from '../history/chat-history.js';
import { ChatImages } from '../history/chat-images.js';
import { userMessage } from '../history/check-messages.js';
import { lessonOf } from '../learn/lesson.js';
import { CHAT_RULES, type ChatOptions, type SendOptions } from '../options.js';
import type { TokenCounts } from '../prompt/count-tokens.js';
import type { PrepareOptions, PrepareResult } from '../prompt/prepare.js';
import type { ChatState } from '../state/chat-state.js';
import { ChatRuns } from './chat-runs.js';
import type { ModelHolder } from './model-holder.js';
import { readPageContext } from './page-context.js';

/** A conversation with a model. The methods that give a run never throw: a fault is the run's result. */
export interface Chat<T extends Tools = Tools> {
  /**
   * The history: plain JSON in OpenAI's shape, without `system` or retry feedback. Assign to it to edit, regenerate or
   * restore. Each change replaces the array.
   */
  messages: readonly Message[];
  /** The one call that waits for `approve`, `deny` or `answer`. It follows from `messages`, so it survives a reload. */
  readonly pending: PendingCall<T> | undefined;
  /** All that a UI shows, as one immutable object. */
  readonly state: ChatState<T>;
  /**
   * Calls `listener` with the state now, and after each change. Returns a function that ends this. So a chat is a
   * Svelte store.
   *
   * @example
   * chat.subscribe(({ draft }) => (output.textContent = draft?.text ?? ''));
   */
  subscribe(listener: (state: ChatState<T>) => void): () => void;
  /**
   * Sends a message, or with `null` goes on from a history that has no whole answer at its end. The run starts once this
   * chat's earlier ones end.
   *
   * @example
   * for await (const event of chat.send('What is on my list?')) {
   *   if (event.type === 'text') output.append(event.text);
   * }
   */
  send(content: Content | null, options?: SendOptions<T>): Run<T>;
  /**
   * Writes the last answer again, without running its calls again. The old one stays until then.
   *
   * @example
   * await chat.regenerate({ temperature: 1 }).result;
   */
  regenerate(options?: SendOptions<T>): Run<T>;
  /**
   * Aborts the live run and those that wait. The text that was written joins `messages`, marked as `stopped`. The
   * request is withdrawn: only `send(null)` or `regenerate` takes it up again.
   *
   * @example
   * stopButton.onclick = () => chat.stop();
   */
  stop(): void;
  /**
   * Runs the pending call, and goes on. Any other id gives a failed run and changes nothing.
   *
   * @example
   * if (chat.pending && confirm(`Run ${chat.pending.name}?`)) await chat.approve(chat.pending.id).result;
   */
  approve(id: string, options?: SendOptions<T>): Run<T>;
  /**
   * Records that the user declined the pending call. The model goes on only if there is a reason to tell it.
   *
   * @example
   * if (chat.pending) await chat.deny(chat.pending.id, 'That is the wrong address.').result;
   */
  deny(id: string, reason?: string, options?: SendOptions<T>): Run<T>;
  /**
   * Gives the output of the pending call, whose tool has no `execute`, and goes on.
   *
   * @example
   * if (chat.pending?.name === 'askUser') await chat.answer(chat.pending.id, prompt('Which size?')).result;
   */
  answer(id: string, output: unknown, options?: SendOptions<T>): Run<T>;
  /**
   * Reads the system text, the tools and the history ahead of the next message, so that its reply starts sooner. Any
   * other request goes first.
   *
   * @example
   * input.onfocus = () => chat.prepare({ store: true });
   */
  prepare(options?: PrepareOptions): Promise<PrepareResult>;
  /**
   * The size of the prompt as it stands, and each tool's part in it.
   *
   * @example
   * const { total } = await chat.countTokens();
   * meter.value = total / model.info.contextSize;
   */
  countTokens(): Promise<TokenCounts>;
}

/** Makes a chat. With `readImage`, it can keep the bytes of images that are sent before the model has loaded. */
export function startChat(holder: ModelHolder, chatOptions?: ChatOptions, readImage?: Engine['readImage']): Chat {
  const {
    system,
    tools,
    format,
    refusals,
    overflow,
    context,
    noToolExamples,
    messages = [],
    ...defaults
  } = checkOptions(chatOptions, CHAT_RULES);
  const settings = { system, tools, format, refusals, overflow, noToolExamples };
  const fixedTools = typeof tools === 'function' ? {} : tools;
  const model = holder.current?.internals;
  // Compiling now makes a bad tool or format, or too many examples, throw at the line that wrote them.
  // The first turn finds the work cached. With no model yet, a bad schema fails that turn.
  if (model) model.work.compilePlan({ template: model.template, tools: fixedTools, format, refusals });
  else for (const [name, tool] of listTools(fixedTools ?? {})) blamingTool(name, () => checkDeclaration(name, tool));
  lessonOf(fixedTools ?? {}, noToolExamples);

  const history = new ChatHistory(model, messages);
  const images = new ChatImages(readImage);
  let derived: { from?: readonly Message[]; pending?: PendingCall } = {};

  function pending(): PendingCall | undefined {
    const from = history.saved;
    if (derived.from !== from) derived = { from, pending: pendingCall(from, fixedTools, history.certainties) };
    return derived.pending;
  }

  const runs = new ChatRuns({ holder, settings, history, images, defaults, pending });
  const { observable } = runs.state;

  function decide(id: string, decision: Decision, options?: SendOptions): Run {
    return runs.start(options, () => {
      if (decision.type === 'deny') checkOptions({ reason: decision.reason }, { reason: STRING });
      // A double click must not decide two calls. The id alone cannot show that, since a history from another library
      // may give several calls one id, so the length of the history must be unchanged too.
      const snapshot = () => JSON.stringify([pending(), history.messages.length]);
      const seen = snapshot();
      const check = () => {
        if (pending()?.id === id && id !== undefined && snapshot() === seen) return;
        const problem = `The call ${JSON.stringify(id)} is not waiting. Pass the \`id\` of \`chat.pending\`.`;
        throw new ToolmaskError('not-pending', problem);
      };
      check();
      return { decision, check };
    });
  }

  return {
    get messages() {
      return history.saved;
    },
    set messages(assigned) {
      history.assign(assigned);
    },
    get pending() {
      return pending();
    },
    get state() {
      return observable.value;
    },
    subscribe(listener) {
      if (typeof listener === 'function') return observable.subscribe(listener);
      throw new ToolmaskError('invalid-option', '`subscribe` takes a function, which it calls with the state.');
    },
    send: (content, options) =>
      runs.start(options, () => {
        if (content === null) return {};
        const message = userMessage(content, holder.current?.internals.takesImages ?? true);
        images.capture(message);
        return { message, pageContext: context && readPageContext(context) };
      }),
    regenerate: (options) => runs.start(options, () => ({ regenerate: true })),
    stop: () => runs.stop(),
    approve: (id, options) => decide(id, { type: 'approve' }, options),
    deny: (id, reason, options) => decide(id, { type: 'deny', reason }, options),
    answer: (id, output, options) => decide(id, { type: 'answer', output }, options),
    async prepare(options) {
      const checked = checkOptions(options, { store: BOOLEAN, signal: SIGNAL, onProgress: FUNCTION });
      // The time is taken before the model has loaded, so that a removal meanwhile cancels the store.
      const storeSince = checked.store ? Date.now() : undefined;
      return runs.outsideQueue(checked.signal, (prompt) => {
        const { prepare, explainOverflow } = prompt.model.work;
        return prepare(prompt, { ...checked, storeSince }).catch((thrown) => explainOverflow(thrown, prompt));
      });
    },
    countTokens: () => runs.outsideQueue(undefined, (prompt) => prompt.model.work.countTokens(prompt)),
  };
}
