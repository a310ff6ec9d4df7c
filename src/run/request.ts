import { type ErrorCode, messageOf, ToolmaskError } from '../errors.js';
import type { Message } from '../template/messages.js';
import type { Decision } from './calls/resume.js';
import type { RunResult } from './events.js';
import { withAllResults } from './history.js';
import type { Host } from './host.js';
import { type Ending, loop, resume } from './loop.js';
import type { RunContext } from './run-context.js';
import { noUsage } from './usage.js';

/** What a run was asked for: a new message to answer, or to go on from the history, perhaps with a decision. */
export interface ChatRequest {
  readonly message?: Message;
  readonly decision?: Decision;
  /** Throws if the request no longer applies when its turn comes. */
  check?(): void;
}

/** A message that fails with one of these would fail every later run too, if it stayed in the history. */
const REFUSED_MESSAGE: readonly ErrorCode[] = [
  'context-overflow',
  'unsupported-content',
  'invalid-message',
  'template-failed',
  'limit-exceeded',
];

/** Turns the way that a run ends, a throw included, into its result. */
export async function resultOf(
  host: Host,
  run: (progress: RunContext['progress']) => Promise<Ending>,
): Promise<RunResult> {
  const progress = { text: '', calls: [], usage: noUsage() };
  const wasOpen = !host.engine.closed.aborted;
  try {
    return { status: await run(progress), ...progress };
  } catch (thrown) {
    const error =
      thrown instanceof ToolmaskError
        ? thrown
        : new ToolmaskError('engine-failed', messageOf(thrown), { cause: thrown });
    const aborted = error.code === 'aborted' || (error.code === 'disposed' && wasOpen);
    return aborted ? { status: 'aborted', ...progress } : { status: 'failed', ...progress, error };
  }
}

/** Carries out a request whose turn has come, for as long as the message that it answers stays in the history. */
export async function serve(request: ChatRequest, run: RunContext, controller: AbortController): Promise<Ending> {
  const { message, decision, check } = request;
  check?.();
  const ownMessage = message ?? run.history.messages.findLast(({ role }) => role !== 'tool');
  const stopWatching = run.history.watch(ownMessage, () => controller.abort());
  try {
    return await (message ? replyTo(message, run) : resume(run, decision));
  } finally {
    stopWatching();
  }
}

async function replyTo(message: Message, run: RunContext): Promise<Ending> {
  const { history, progress } = run;
  const before = history.messages;
  // Any calls that were waiting are cancelled.
  const after = withAllResults([...before, message]);
  history.messages = after;
  try {
    return await loop(run);
  } catch (thrown) {
    const unread = progress.usage.promptTokens === 0;
    if (unread && thrown instanceof ToolmaskError && REFUSED_MESSAGE.includes(thrown.code)) {
      const now = history.messages;
      const untouched = now.length === after.length && now.every((each, index) => each === after[index]);
      history.messages = untouched ? before : now.filter((kept) => kept !== message);
    }
    throw thrown;
  }
}
