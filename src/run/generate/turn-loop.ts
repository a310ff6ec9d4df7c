/**
 * The one way through a turn, for chats, `generateObject` and the adapters alike. It fits the conversation into the
 * context, has the model write, and asks again with feedback until the reply is valid.
 *
 * The mask makes most turns valid the first time, but it cannot enforce everything: a schema library has refinements of
 * its own, and the engine breaks a turn off where the model means a value that the mask bans.
 */
import { ToolmaskError } from '../../errors.js';
import { pickOptions } from '../../options.js';
import type { Turn } from '../../plan/turn.js';
import type { Message } from '../../template/messages.js';
import { callbackError, stopError, throwIfStopped, unlessStopped } from '../async/abort.js';
import type { Engine, GenerateOptions, ReadingProgress, Usage } from '../engine.js';
import type { OverflowEvent } from '../events.js';
import { GENERATE_RULES, type ReplyOptions } from '../options.js';
import { fitPrompt, type PromptSource, roomForReply } from '../prompt/fit-prompt.js';
import { addUsage } from '../usage.js';
import { type Attempt, attemptTurn, type RunningAttempt } from './attempt.js';
import { type InvalidOutcome, outOfRetries, type Rejection, rejectInvalid, rejectReply } from './feedback.js';
import type { ReadEvent } from './stop-texts.js';
import type { OutputReader, ReadOutcome } from './turn-reading.js';

const DEFAULT_MAX_RETRIES = 2;

export type Verdict<Result> = { readonly result: Result } | Rejection;

export type Valid<Outcome> = Exclude<Outcome, { type: 'invalid' }>;

/** What the loop reports besides what is read from the reply. After a `retry`, the events of the last attempt are void. */
export type LoopEvent =
  ({ type: 'progress' } & ReadingProgress) | { type: 'retry'; error: ToolmaskError } | OverflowEvent;

export interface TurnRequest<Event, Outcome, Result> extends PromptSource<Turn<OutputReader<Event, Outcome>>> {
  readonly engine: Engine;
  readonly options: ReplyOptions;
  /** Each attempt's tokens are added to this, however the loop ends. */
  readonly usage: Usage;
  /** Set where `maxTokens` is one budget for all of `usage`, and running out of tokens gives a result and no error. */
  readonly cutOff?: { readonly result: Result };
  /** Narrows what the model may write in an attempt, once its prompt is known. */
  steer?(turn: Turn<OutputReader<Event, Outcome>>): Promise<Turn<OutputReader<Event, Outcome>>>;
  onEvent(event: Event, attempt: RunningAttempt): void;
  onLoopEvent?(event: LoopEvent): void;
  onAttempt?(attempt: Attempt<Outcome>): void;
  /** Accepts or rejects a reply that is whole, and valid as far as its reader can tell. */
  judge(outcome: Valid<Outcome>, confidences: readonly number[]): Verdict<Result> | Promise<Verdict<Result>>;
}

/** Gives the result of the first attempt that is accepted. An abort rejects. */
export async function completeTurn<Event extends ReadEvent, Outcome extends ReadOutcome<Event>, Result>(
  request: TurnRequest<Event, Outcome, Result>,
): Promise<Result> {
  const undoCuts = request.window?.checkpoint(request.messages);
  try {
    return await tryUntilValid(request);
  } catch (thrown) {
    // Old exchanges may have been dropped to make room for this reply. It did not fit even so, and so they come back.
    const dropped = thrown instanceof ToolmaskError && thrown.code === 'context-overflow' ? undoCuts?.() : undefined;
    if (dropped !== undefined) request.onLoopEvent?.({ type: 'overflow', dropped });
    throw thrown;
  }
}

async function tryUntilValid<Event extends ReadEvent, Outcome extends ReadOutcome<Event>, Result>(
  request: TurnRequest<Event, Outcome, Result>,
): Promise<Result> {
  const { engine, signal, options, usage, cutOff, onLoopEvent } = request;
  const { maxRetries = DEFAULT_MAX_RETRIES } = options;
  const room = roomForReply(engine.contextSize, options.maxTokens);
  const feedback: Message[] = [];
  const build = (messages: readonly Message[]) => request.build([...messages, ...feedback]);
  const tokensLeft = () => options.maxTokens && options.maxTokens - (cutOff ? usage.generatedTokens : 0);
  let neededRoom = 0;

  for (let tries = 1; ; tries++) {
    throwIfStopped(signal);
    const { turn, events } = await fitPrompt({ ...request, build }, room, neededRoom);
    for (const event of events) onLoopEvent?.(event);
    throwIfStopped(signal);
    // A valid choice is questioned only once, so that it is never what fails a run.
    const mayQuestion = tries === 1 && maxRetries > 0 && request.messages.at(-1)?.role === 'user';
    const attempt = await write(request, (await request.steer?.(turn)) ?? turn, tokensLeft(), mayQuestion);
    const { outcome, finish, repetition } = attempt;

    let verdict: Verdict<Result>;
    if (repetition) {
      // Among calls, a loop has run nothing and shown nothing, so it is worth another try. In text, it has been seen.
      if (tries > maxRetries || !attempt.isAllCalls) throw repetition;
      verdict = rejectReply(repetition);
    } else if (finish === 'length') {
      verdict = cutOff ?? askForRoom(request, attempt.usage);
      neededRoom = 2 * attempt.usage.generatedTokens;
    } else if (outcome.type === 'invalid') {
      verdict = rejectInvalid(outcome as Outcome & InvalidOutcome);
    } else {
      verdict = await unlessStopped(signal, request.judge(outcome as Valid<Outcome>, attempt.confidences));
    }
    if ('result' in verdict) return verdict.result;
    if (cutOff && (tokensLeft() ?? 1) <= 0) return cutOff.result;
    if (tries > maxRetries) throw verdict.feedback ? outOfRetries(verdict.error, tries) : verdict.error;
    feedback.push(...(verdict.feedback ?? []));
    onLoopEvent?.({ type: 'retry', error: verdict.error });
  }
}

/** Makes one attempt, and tells the caller and the app of it. `isAllCalls` says that it wrote calls and no text. */
async function write<Event extends ReadEvent, Outcome extends ReadOutcome<Event>>(
  request: TurnRequest<Event, Outcome, unknown>,
  turn: Turn<OutputReader<Event, Outcome>>,
  maxTokens: number | undefined,
  mayQuestion: boolean,
): Promise<Attempt<Outcome> & { isAllCalls: boolean }> {
  const { engine, signal, options } = request;
  const generateOptions = pickOptions<GenerateOptions>({ ...options, signal, maxTokens }, GENERATE_RULES);
  const seen = new Set<string>();
  let output = '';
  throwIfStopped(engine.closed);
  const attempt = await attemptTurn(engine, turn, turn.createReader(), generateOptions, {
    mayQuestion,
    onProgress: (progress) => request.onLoopEvent?.({ type: 'progress', ...progress }),
    onPassage(passage, running) {
      output += passage.output;
      for (const event of passage.events) {
        seen.add(event.type);
        request.onEvent(event, running);
      }
    },
  });
  addUsage(request.usage, attempt.usage);
  request.onAttempt?.(attempt);
  try {
    options.onTurn?.({ prompt: turn.prompt, output });
  } catch (thrown) {
    throw callbackError('onTurn', thrown);
  }
  if (attempt.finish === 'aborted' || signal.aborted) throw stopError(signal.reason);
  return { ...attempt, isAllCalls: seen.has('call-delta') && !seen.has('text') };
}

/**
 * Says which limit has cut a reply off, by throwing unless a shorter prompt is worth a try. It is not if the reply is
 * longer than its prompt, since little room can be gained and such a reply is most often a loop.
 */
function askForRoom(
  {
    engine,
    options,
    window,
    messages,
  }: Pick<TurnRequest<never, never, never>, 'engine' | 'options' | 'window' | 'messages'>,
  { promptTokens, generatedTokens }: Usage,
): Rejection {
  const cut = `The reply was cut off after ${generatedTokens} tokens`;
  if (generatedTokens >= (options.maxTokens ?? Infinity) || promptTokens + generatedTokens < engine.contextSize) {
    throw new ToolmaskError('max-tokens', `${cut}. Raise \`maxTokens\`, or limit \`thinking\`.`);
  }
  const error = new ToolmaskError(
    'context-overflow',
    `${cut}: the prompt takes ${promptTokens} of the context's ${engine.contextSize}. ` +
      'Load the model with a larger `contextSize`, or shorten the prompt.',
  );
  if (!window?.canDropMore(messages) || generatedTokens >= promptTokens) throw error;
  return { error };
}
