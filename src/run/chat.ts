import { type ErrorCode, messageOf, ToolmaskError } from '../errors.js';
import { checkOptions } from '../options.js';
import { compilePlan } from '../plan/plan.js';
import type { Tools } from '../plan/tool.js';
import type { Content, Message } from '../template/messages.js';
import { ContextWindow } from './context-window.js';
import type { Run, RunEvent, RunResult } from './events.js';
import { checkMessages, type History, reusingUnchanged, userMessage, withAllResults } from './history.js';
import type { Host } from './host.js';
import { loop } from './loop.js';
import { CHAT_RULES, type ChatOptions, SEND_RULES, type SendOptions } from './options.js';
import { following, throwIfStopped, unlessStopped } from './stopping.js';
import { startStream } from './stream.js';
import type { RunContext } from './take-turn.js';
import { noUsage } from './usage.js';

export interface Chat<T extends Tools = Tools> {
  /**
   * The history: plain JSON in OpenAI's shape, without `system` or retry feedback. Assign to it to edit, regenerate or
   * restore. Each change replaces the array.
   */
  messages: readonly Message[];
  /** Sends a message, or with `null` goes on from the history. The run starts once this chat's earlier ones end. */
  send(content: Content | null, options?: SendOptions<T>): Run<T>;
}

/** A message that fails with one of these would fail every later run too, if it stayed in the history. */
const REFUSED_MESSAGE: readonly ErrorCode[] = [
  'context-overflow',
  'unsupported-content',
  'invalid-message',
  'template-failed',
  'limit-exceeded',
];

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
  // A bad tool or format is reported here, where it was written. The plan caches the work.
  compilePlan({ template: host.template, tools: typeof tools === 'function' ? {} : tools, format, refusals });

  const history: History = { messages: checkMessages(messages) };
  const window = new ContextWindow(host.engine.contextSize);
  let lastRun: Promise<unknown> = Promise.resolve();

  async function run(
    content: Content | null,
    sendOptions: SendOptions | undefined,
    emit: (event: RunEvent) => void,
  ): Promise<RunResult> {
    const earlierRuns = lastRun;
    const progress = { text: '', calls: [], usage: noUsage() };
    const wasOpen = !host.engine.closed.aborted;
    try {
      const options = { ...defaults, ...checkOptions(sendOptions, SEND_RULES) };
      const message = content === null ? undefined : userMessage(content, host.images);
      const status = await following([host.engine.closed, options.signal], async ({ signal }) => {
        await unlessStopped(signal, earlierRuns);
        throwIfStopped(signal);
        const context = { host, settings, history, window, options, signal, progress, emit };
        return message ? answer(context, message) : loop(context, true);
      });
      return { status, ...progress };
    } catch (thrown) {
      const error =
        thrown instanceof ToolmaskError
          ? thrown
          : new ToolmaskError('engine-failed', messageOf(thrown), { cause: thrown });
      const aborted = error.code === 'aborted' || (error.code === 'disposed' && wasOpen);
      return aborted ? { status: 'aborted', ...progress } : { status: 'failed', ...progress, error };
    }
  }

  return {
    get messages() {
      return history.messages;
    },
    set messages(assigned) {
      history.messages = reusingUnchanged(checkMessages(assigned), history.messages);
    },
    send(content, options) {
      const started: Run = startStream((emit) => run(content, options, emit));
      // A run that is aborted while it waits ends before the earlier ones do.
      lastRun = lastRun.then(() => started.result).then(() => {});
      return started;
    },
  };
}

async function answer(run: RunContext, message: Message): ReturnType<typeof loop> {
  const { history, progress } = run;
  const earlier = new Set(history.messages);
  history.messages = withAllResults([...history.messages, message]);
  // The message, and the results that cancel any calls that were waiting.
  const added = history.messages.filter((each) => !earlier.has(each));
  try {
    return await loop(run, false);
  } catch (thrown) {
    const unread = progress.usage.promptTokens === 0;
    if (unread && thrown instanceof ToolmaskError && REFUSED_MESSAGE.includes(thrown.code)) {
      history.messages = history.messages.filter((kept) => !added.includes(kept));
    }
    throw thrown;
  }
}
