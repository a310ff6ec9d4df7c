import { ToolmaskError } from '../../errors.js';
import { checkOptions } from '../../options.js';
import { automatonForRoom } from '../../plan/grammar/reasoning-room.js';
import type { Turn } from '../../plan/turn.js';
import { abortOnThrow, stopError, throwIfStopped, unlessStopped, withLinkedController } from '../async/abort.js';
import { startStream } from '../async/stream.js';
import type { Engine, EngineTurn, GenerateOptions, Generation, ReadingProgress } from '../engine.js';
import { GENERATE_RULES } from '../options.js';
import { noUsage } from '../usage.js';
import { RepetitionWatch } from './repeated-text.js';
import { PLAIN_READER, StopTexts } from './stop-texts.js';

/**
 * Has the engine write one turn. The engine applies the mask and the sampling. This function adds what needs a view of
 * the text: it ends the turn at a `stop` text, and when the model falls into repeating itself.
 */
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
