import { type ErrorCode, messageOf, ToolmaskError } from '../../errors.js';
import type { AssistantMessage, Message, UserMessage } from '../../template/messages.js';
import { stopError, throwIfStopped, unlessStopped, whenAborted } from '../async/abort.js';
import { pendingCall } from '../calls/pending.js';
import type { Decision } from '../calls/resume.js';
import type { RunResult } from '../events.js';
import { isSameList } from '../history/chat-history.js';
import { refuseImages } from '../history/check-messages.js';
import { endsInAnswer, isRunningCalls, withAllResults, withRequestWithdrawn } from '../history/history.js';
import type { ConnectedModel, RunContext } from '../run-context.js';
import { noUsage } from '../usage.js';
import type { RunEnding } from './tool-loop.js';

/** What a run was asked for: a new message to answer, or to go on from the history, perhaps with a decision. */
export interface RunRequest {
  readonly message?: UserMessage;
  /** What the chat's `context` option has given for that message. */
  readonly pageContext?: Promise<string>;
  readonly decision?: Decision;
  /** The history's last answer is to be replaced. */
  readonly regenerate?: boolean;
  /** Throws if the request no longer applies when its turn comes. */
  check?(): void;
}

/**
 * A new message that fails with one of these codes is taken out of the history, or it would fail every later run too.
 */
const REFUSED_MESSAGE: readonly ErrorCode[] = [
  'context-overflow',
  'unsupported-content',
  'invalid-message',
  'template-failed',
  'limit-exceeded',
];

/**
 * Turns the way that a run ends, a throw included, into its result. A run whose model is disposed of under it counts as
 * aborted, while one that never had a live model has failed, and `hadModel` tells the two apart.
 */
export async function resultOf(
  hadModel: () => boolean,
  run: (resultSoFar: RunContext['resultSoFar']) => Promise<RunEnding>,
): Promise<RunResult> {
  const resultSoFar = { text: '', calls: [], usage: noUsage() };
  try {
    return { status: await run(resultSoFar), ...resultSoFar };
  } catch (thrown) {
    const error =
      thrown instanceof ToolmaskError
        ? thrown
        : new ToolmaskError('engine-failed', messageOf(thrown), { cause: thrown });
    const aborted = error.code === 'aborted' || (error.code === 'disposed' && hadModel());
    return aborted ? { status: 'aborted', ...resultSoFar } : { status: 'failed', ...resultSoFar, error };
  }
}

/** A run that may still have to wait for its model. */
interface StartingRun extends Omit<RunContext, keyof ConnectedModel> {
  connect(): Promise<ConnectedModel>;
}

const connected = async (run: StartingRun): Promise<RunContext> => ({ ...run, ...(await run.connect()) });

/** Carries out a request whose turn has come. */
export async function serveRequest(request: RunRequest, run: StartingRun): Promise<RunEnding> {
  const { decision, check, regenerate, pageContext } = request;
  const { history, signal } = run;
  check?.();
  if (request.message) {
    const context = pageContext && (await unlessStopped(signal, pageContext));
    throwIfStopped(signal);
    return replyTo(context ? { ...request.message, context } : request.message, run);
  }

  const answer = endsInAnswer(history.messages) ? (history.messages.at(-1) as AssistantMessage) : undefined;
  if (answer?.asks && !regenerate) return stayOrDismiss(answer, run, decision);
  if (answer && !answer.stopped && !regenerate) return answer.refusal ? 'refused' : 'answered';
  history.replace(answer);
  const ownMessage = history.messages.findLast(({ role }) => role !== 'tool');
  return whileAnswering(ownMessage, run, async () => {
    history.messages = withRequestWithdrawn(history.messages, false);
    const context = await connected(run);
    // The app may have changed the history while the model loaded.
    check?.();
    return context.model.work.resumeToolLoop(context, decision);
  });
}

/** A question waits until a message follows it, or the app denies its call. */
function stayOrDismiss({ asks, ...said }: AssistantMessage, run: StartingRun, decision?: Decision): RunEnding {
  const { history, resultSoFar, emit } = run;
  if (!decision) {
    resultSoFar.text = String(said.content);
    return 'paused';
  }
  if (decision.type !== 'deny') {
    throw new ToolmaskError('invalid-option', `The call "${asks}" waits for an answer. Give that to \`chat.send\`.`);
  }
  history.messages = history.messages.with(-1, said);
  emit({ type: 'turn-end', messages: history.messages });
  return 'answered';
}

/**
 * Does the work of answering a message. If the app stops that, the request is withdrawn within `abort()`, so that a
 * history which is saved next says so. An answer that was to be replaced stays unless the work has added a turn.
 */
async function whileAnswering(
  message: Message | undefined,
  { history, signal }: StartingRun,
  work: (watch: { readonly message?: Message }) => Promise<RunEnding>,
): Promise<RunEnding> {
  const watch = history.watch(message);
  const stopListening = whenAborted(signal, () => {
    history.restore();
    const isStop = ['aborted', 'disposed'].includes(stopError(signal.reason).code);
    if (isStop && watch.message && isUnanswered(history.messages)) {
      history.messages = withRequestWithdrawn(history.messages, true);
    }
  });
  try {
    return await work(watch);
  } finally {
    stopListening();
    history.restore();
    history.watch(undefined);
  }
}

/** Whether the latest request has neither an answer nor a call that waits for the app. */
function isUnanswered(messages: readonly Message[]): boolean {
  return isRunningCalls(messages) || !(endsInAnswer(messages) || pendingCall(messages));
}

/** Adds the user's message to the history, and has the model reply to it. */
function replyTo(message: Message, run: StartingRun): Promise<RunEnding> {
  const { history, resultSoFar } = run;
  const before = history.messages;
  // A new message cancels any calls that were still waiting for the app.
  const after = withAllResults([...before, message]);
  return whileAnswering(message, run, async (watch) => {
    history.messages = after;
    try {
      const context = await connected(run);
      if (!context.model.takesImages) refuseImages(message);
      return await context.model.work.runToolLoop(context);
    } catch (thrown) {
      const unread = resultSoFar.usage.promptTokens === 0;
      if (unread && thrown instanceof ToolmaskError && REFUSED_MESSAGE.includes(thrown.code)) {
        const now = history.messages;
        history.messages = isSameList(now, after) ? before : now.filter((kept) => kept !== watch.message);
      }
      throw thrown;
    }
  });
}
