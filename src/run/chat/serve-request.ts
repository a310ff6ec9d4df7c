import { type ErrorCode, messageOf, ToolmaskError } from '../../errors.js';
import type { Message } from '../../template/messages.js';
import { whenAborted } from '../async/abort.js';
import type { Decision } from '../calls/resume.js';
import type { RunResult } from '../events.js';
import { isSameList } from '../history/chat-history.js';
import { refuseImages } from '../history/check-messages.js';
import { withAllResults } from '../history/history.js';
import type { ConnectedModel, RunContext } from '../run-context.js';
import { noUsage } from '../usage.js';
import { type RunEnding, resumeToolLoop, runToolLoop } from './tool-loop.js';

/** What a run was asked for: a new message to answer, or to go on from the history, perhaps with a decision. */
export interface RunRequest {
  readonly message?: Message;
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

/**
 * Carries out a request whose turn has come. The run is aborted if the app removes the message that it is answering.
 */
export async function serveRequest(
  request: RunRequest,
  run: StartingRun,
  controller: AbortController,
): Promise<RunEnding> {
  const { message, decision, check } = request;
  const { messages } = run.history;
  check?.();
  const replaces = !message && endsInAnswer(messages, request.regenerate);
  const kept = replaces ? messages.slice(0, -1) : messages;
  const ownMessage = message ?? kept.findLast(({ role }) => role !== 'tool');
  const stopWatching = run.history.watch(ownMessage, () => controller.abort());
  try {
    if (message) return await replyTo(message, run);
    if (replaces) return await answerAgain(run);
    const context = await connected(run);
    // The app may have changed the history while the model loaded.
    check?.();
    return await resumeToolLoop(context, decision);
  } finally {
    stopWatching();
  }
}

/** Whether the last message is an answer to replace: any answer if the app asks for that, and otherwise a stopped one. */
function endsInAnswer(messages: readonly Message[], regenerate = false): boolean {
  const last = messages.at(-1);
  return last?.role === 'assistant' && !last.tool_calls?.length && (regenerate || last.stopped === true);
}

/** Adds the user's message to the history, and has the model reply to it. */
async function replyTo(message: Message, run: StartingRun): Promise<RunEnding> {
  const { history, resultSoFar } = run;
  const before = history.messages;
  // A new message cancels any calls that were still waiting for the app.
  const after = withAllResults([...before, message]);
  history.messages = after;
  try {
    const context = await connected(run);
    if (!context.model.takesImages) refuseImages(message);
    return await runToolLoop(context);
  } catch (thrown) {
    const unread = resultSoFar.usage.promptTokens === 0;
    if (unread && thrown instanceof ToolmaskError && REFUSED_MESSAGE.includes(thrown.code)) {
      const now = history.messages;
      history.messages = isSameList(now, after) ? before : now.filter((kept) => kept !== message);
    }
    throw thrown;
  }
}

/** Replaces the last answer, which comes back if the run is stopped or fails before it has added a turn. */
async function answerAgain(run: StartingRun): Promise<RunEnding> {
  const { history, signal } = run;
  const before = history.messages;
  const kept = before.slice(0, -1);
  const restore = () => {
    history.isReplacing = false;
    if (isSameList(history.messages, kept)) history.messages = before;
  };
  history.isReplacing = true;
  history.messages = kept;
  const stopListening = whenAborted(signal, restore);
  try {
    return await runToolLoop(await connected(run));
  } finally {
    stopListening();
    if (!signal.aborted) restore();
  }
}
