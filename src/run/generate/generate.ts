import { ToolmaskError } from '../../errors.js';
import { checkOptions } from '../../options.js';
import { automatonForRoom } from '../../plan/grammar/reasoning-room.js';
import type { Turn } from '../../plan/turn.js';
import { abortOnThrow, stopError, throwIfStopped, unlessStopped, withLinkedController } from '../async/abort.js';
import { type Stream, startStream } from '../async/stream.js';
import type { Engine, EngineTurn, GenerateOptions, GenerateResult, ReadingProgress } from '../engine.js';
import { GENERATE_RULES } from '../options.js';
import { noUsage } from '../usage.js';
import { RepetitionWatch } from './repeated-text.js';
import { PLAIN_READER, StopTexts } from './stop-texts.js';

/** The text of one turn, markers included. An abort ends it quietly; a fault rejects `result` and throws from the loop. */
export type Generation = Stream<string, GenerateResult>;

export function generate(
  engine: Engine,
  turn: EngineTurn,
  options?: GenerateOptions,
  onProgress?: (progress: ReadingProgress) => void,
): Generation {
  return startStream(async (emit) => {
    const { signal, onToken, ...sampling } = checkOptions(options, GENERATE_RULES);
    if (!Array.isArray(turn?.parts) || !turn.automaton) {
      throw new ToolmaskError(
        'invalid-option',
        '`generate` takes a turn. Make one with `compilePlan(…).createTurn(…)`.',
      );
    }
    throwIfStopped(engine.closed);

    return withLinkedController([signal], async (controller) => {
      const stop = controller.signal;
      const fitted = await withRoomToReply(engine, turn, { ...sampling, signal: stop });
      if (!fitted) return { finish: 'aborted', usage: noUsage() };
      const stopTexts = stopTextsFor(turn, sampling.stop);
      const repetition = new RepetitionWatch(turn, sampling.constrain !== false);
      const emitAny = (text: string) => text && emit(text);
      const result = await engine.generate(
        fitted,
        { ...sampling, signal: stop, onToken: onToken && abortOnThrow('onToken', onToken, controller) },
        (text) => {
          // The engine is on another thread, so some tokens are on their way when an abort reaches it.
          if (stop.aborted) return;
          emitAny(stopTexts?.pass(text) ?? text);
          repetition.add(text);
          if (stopTexts?.isReached || repetition.error) controller.abort();
        },
        onProgress,
      );
      if (stopTexts && !stop.aborted) emitAny(stopTexts.end());
      if (stopTexts?.isReached) return { ...result, finish: 'end' };
      const hasTokensLeft = result.usage.generatedTokens < (sampling.maxTokens ?? Infinity);
      if (result.finish === 'length' && hasTokensLeft) repetition.endAtContext();
      if (repetition.error) return { ...result, finish: 'length', ...(hasTokensLeft && { error: repetition.error }) };
      if (!stop.aborted) return result;
      const error = stopError(stop.reason);
      if (error.code === 'callback-failed') throw error;
      return { ...result, finish: 'aborted' };
    });
  });
}

function stopTextsFor(turn: EngineTurn & Partial<Pick<Turn, 'createReader'>>, stop: GenerateOptions['stop'] = []) {
  const texts = [stop].flat();
  const reader = texts.length > 0 && (turn.createReader?.() ?? (turn.automaton.open && PLAIN_READER));
  return reader ? new StopTexts(texts, reader) : undefined;
}

/** Where reasoning has only its default limit, that limit shrinks with the room. Gives undefined after an abort. */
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
