/**
 * One try at a turn. The engine applies the mask and the sampling. This file adds what needs a view of the text: it has
 * the reply read, and ends it at a `stop` text or when the model falls into repeating itself.
 */
import type { ToolmaskError } from '../../errors.js';
import { automatonForRoom, limitsReasoning } from '../../plan/grammar/reasoning-room.js';
import { abortOnThrow, stopError, unlessStopped, withLinkedController } from '../async/abort.js';
import type { DecodingFlags, Ending, Engine, EngineTurn, GenerateOptions, ReadingProgress, Usage } from '../engine.js';
import { noUsage } from '../usage.js';
import { RepetitionWatch } from './repeated-text.js';
import type { Passage, ReadEvent } from './stop-texts.js';
import { type OutputReader, type ReadOutcome, TurnReading } from './turn-reading.js';

export interface Attempt<Outcome> extends Ending {
  readonly outcome: Outcome;
  readonly usage: Usage;
  /** Set if the model was repeating itself. */
  readonly repetition?: ToolmaskError;
  /** How likely the model found each call. */
  readonly confidences: readonly number[];
  readonly reasoningTokens: number;
}

/** An attempt that is under way. */
export interface RunningAttempt {
  readonly usage: Usage;
  /** Ends it as if its tokens had run out. */
  cutShort(): void;
}

interface AttemptListener<Event> {
  /** Whether the prompt ends with the user's own message, and another attempt can follow this one. */
  readonly mayQuestion?: boolean;
  onPassage(passage: Passage<Event>, attempt: RunningAttempt): void;
  onProgress?(progress: ReadingProgress): void;
}

/** Has the engine write one turn, which `reader` reads. An abort is no error, but a listener that throws is. */
export function attemptTurn<Event extends ReadEvent, Outcome extends ReadOutcome<Event>>(
  engine: Engine,
  turn: EngineTurn,
  reader: OutputReader<Event, Outcome>,
  { signal: given, onToken, ...options }: GenerateOptions,
  { mayQuestion = false, onPassage, onProgress }: AttemptListener<Event>,
): Promise<Attempt<Outcome>> {
  return withLinkedController([given], async (controller) => {
    const { signal } = controller;
    const reading = new TurnReading(reader, [options.stop ?? []].flat());
    const isLimited = options.constrain !== false && limitsReasoning(turn.automaton);
    const repetition = new RepetitionWatch(turn, () => isLimited && reading.isReasoning);
    const report = onToken && abortOnThrow('onToken', onToken, controller);
    let isCutShort = false;
    let fault: { thrown: unknown } | undefined;
    const running = {
      usage: noUsage(),
      cutShort() {
        isCutShort = true;
        controller.abort();
      },
    };

    const fitted = await withRoomToReply(engine, turn, { ...options, signal });
    const ending: Ending = !fitted
      ? { finish: 'aborted' }
      : await engine.generate(
          fitted,
          { ...options, signal, flags: flagsFor(reader, options, mayQuestion) },
          (output) => {
            running.usage = { ...output.usage };
            if (output.read !== undefined) onProgress?.({ done: output.read, total: output.usage.promptTokens });
            for (const token of output.tokens) report?.(token);
            // The engine is on another thread, so some tokens are on their way when an abort reaches it.
            if (signal.aborted) return;
            try {
              onPassage(reading.add(output), running);
            } catch (thrown) {
              // This runs in the engine's own event, from where a throw would reach nobody.
              fault = { thrown };
              controller.abort();
            }
            repetition.add(output.text);
            if (reading.isAtStopText || repetition.error) controller.abort();
          },
        );

    if (fault) throw fault.thrown;
    const { usage } = running;
    const hasTokensLeft = usage.generatedTokens < (options.maxTokens ?? Infinity);
    if (ending.finish === 'length' && hasTokensLeft) repetition.endAtContext();
    if (signal.aborted && stopError(signal.reason).code === 'callback-failed') throw signal.reason;
    const ended: Ending =
      isCutShort || repetition.error ? { finish: 'length' } : signal.aborted ? { finish: 'aborted' } : ending;
    const { outcome, ...rest } = reading.end(ended);
    onPassage(rest, running);
    const { confidences, reasoningTokens, isAtStopText } = reading;
    const read = { outcome, usage, confidences, reasoningTokens };
    if (isAtStopText) return { finish: 'end', ...read };
    return { ...ended, ...read, repetition: hasTokensLeft ? repetition.error : undefined };
  });
}

function flagsFor(
  reader: OutputReader<unknown, unknown>,
  { temperature }: GenerateOptions,
  mayQuestion: boolean,
): DecodingFlags {
  const readsCalls = reader.callCount !== undefined;
  return {
    // An app that requires a call has settled that one of its tools is right.
    refusesNames: readsCalls && !reader.mustCall,
    checksChoices: readsCalls && mayQuestion,
    weighsProse: readsCalls,
    isGreedyInCalls: readsCalls && temperature === undefined,
  };
}

/**
 * Shrinks the default limit on reasoning to the room that the context has left, so that the answer still fits. A limit
 * that the app has set stays. Gives undefined after an abort.
 */
async function withRoomToReply(
  engine: Engine,
  turn: EngineTurn,
  { constrain, maxTokens = Infinity, signal }: GenerateOptions & { signal: AbortSignal },
): Promise<EngineTurn | undefined> {
  const forRoom = constrain !== false && automatonForRoom(turn.automaton);
  if (!forRoom) return turn;
  try {
    const promptTokens = await unlessStopped(signal, engine.countTokens(turn));
    return { ...turn, automaton: forRoom(Math.min(maxTokens, engine.contextSize - promptTokens)) };
  } catch (thrown) {
    if (signal.aborted || (thrown as ToolmaskError).code === 'disposed') return undefined;
    throw thrown;
  }
}
