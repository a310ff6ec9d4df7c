/**
 * The loop at the heart of a chat. The model takes a turn. If that turn is an answer, the run is over. If it has calls,
 * they run one after another, their results join the history, and the model takes another turn, unless the app has
 * the last word.
 *
 * The loop keeps nothing between turns but the history. So where a call must wait for the app, the loop simply returns,
 * and `resumeToolLoop` later picks up from the messages alone, even in another page.
 */
import type { AssistantMessage } from '../../template/messages.js';
import { throwIfStopped, unlessStopped } from '../async/abort.js';
import { lastWord } from '../calls/last-word.js';
import { answeredTurn, awaitingAnswer, nextQuestion } from '../calls/questions.js';
import { endsInRepeat, outOfTurns } from '../calls/repeated-calls.js';
import { type Decision, resumedTurn } from '../calls/resume.js';
import { runCalls } from '../calls/run-calls.js';
import { unfinishedTurn, withAllResults } from '../history/history.js';
import { DEFAULT_MAX_TURNS, type SendOptions } from '../options.js';
import { explainOverflow } from '../overflow/explain-overflow.js';
import { readTools } from '../prompt/live-options.js';
import type { RunContext } from '../run-context.js';
import { turnForSeveralRequests } from './several-requests.js';
import { takeTurn, type ValidTurn } from './take-turn.js';
import { type Declined, typedDecision } from './typed-decision.js';

export type RunEnding = 'answered' | 'refused' | 'paused';

/**
 * Takes turns and runs their calls until the model answers or a call must wait. It throws if it is stopped or fails.
 */
export async function runToolLoop(run: RunContext): Promise<RunEnding> {
  const { history, options, signal } = run;
  const { toolChoice, maxTurns = DEFAULT_MAX_TURNS } = options;

  for (let turn = 0; ; turn++) {
    throwIfStopped(signal);
    history.messages = withAllResults(history.messages);
    const question = nextQuestion(history.messages);
    if (question) return endWith(question, 'paused', run);
    const text = lastWord(history.messages);
    if (text !== undefined) return endWith({ role: 'assistant', content: text }, 'answered', run);
    if (turn === maxTurns) throw outOfTurns(history.messages, maxTurns);
    const asked = turn === 0 || toolChoice === 'none' ? (toolChoice ?? 'auto') : 'auto';
    // A model that is stuck on one call is made to answer in words.
    const choice = asked === 'auto' && endsInRepeat(history.messages) ? 'none' : asked;
    const reply = await nextTurn(run, choice).catch((thrown) => explainOverflow(thrown, run));
    if (reply.type === 'declined') return 'answered';
    const message = run.window.recordOn(reply.message, history.messages);
    if (reply.type !== 'calls') {
      addAnswer(message, run);
      return reply.type === 'answer' ? 'answered' : 'refused';
    }
    const step = { message, pairings: (message.tool_calls ?? []).map((call) => ({ call })) };
    if (!(await runCalls(run, { step, calls: reply.calls, tools: reply.tools, first: reply.first }))) return 'paused';
  }
}

/** The model's turn, unless the user's message only answers a question or an approval, and so is about an earlier call. */
async function nextTurn(run: RunContext, toolChoice: SendOptions['toolChoice']): Promise<ValidTurn | Declined> {
  const asked = toolChoice === 'none' ? [] : awaitingAnswer(run.history.messages);
  const tools = await readTools(run);
  if (asked.length === 0) {
    return (
      (await typedDecision(run, tools, toolChoice)) ??
      (await turnForSeveralRequests(run, tools, toolChoice)) ??
      takeTurn(run, tools, toolChoice)
    );
  }
  const plain = await unlessStopped(run.signal, answeredTurn(run, asked, tools));
  if (plain) return plain;
  const turn = await takeTurn(run, tools, toolChoice);
  return (turn.type === 'calls' && (await unlessStopped(run.signal, answeredTurn(run, asked, tools, turn)))) || turn;
}

function addAnswer(message: AssistantMessage, { history, signal, emit }: RunContext): void {
  throwIfStopped(signal);
  history.messages = [...history.messages, message];
  emit({ type: 'turn-end', messages: history.messages });
}

/** Ends the run on the app's own text, which a UI gets just as it would the model's. */
function endWith(message: AssistantMessage & { content: string }, ending: RunEnding, run: RunContext): RunEnding {
  const text = message.content;
  run.resultSoFar.text = text;
  if (text) {
    run.emit({ type: 'text', text });
    addAnswer(message, run);
  }
  return ending;
}

/** Goes on from the history: first with the calls that its last turn has left, and then with the loop. */
export async function resumeToolLoop(run: RunContext, decision?: Decision): Promise<RunEnding> {
  const step = unfinishedTurn(run.history.messages);
  // A call that was running when its page closed may have taken effect, so the loop cancels it and those behind it.
  if (step && !step.pairings.some(({ call, result }) => !result && call.stage === 'started')) {
    const turn = await unlessStopped(
      run.signal,
      resumedTurn(step, await readTools(run), run.history.certainties, decision),
    );
    if (!(await runCalls(run, turn))) return 'paused';
  }
  return runToolLoop(run);
}
