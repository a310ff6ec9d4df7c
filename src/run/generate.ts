import { ToolmaskError } from '../errors.js';
import { checkOptions } from '../options.js';
import type { Engine, EngineTurn, GenerateOptions, GenerateResult } from './engine.js';
import { GENERATE_RULES } from './options.js';
import { following, guarded, stopError, throwIfStopped } from './stopping.js';
import { type Stream, startStream } from './stream.js';

/** The text of one turn, markers included. An abort ends it quietly; a fault rejects `result` and throws from the loop. */
export type Generation = Stream<string, GenerateResult>;

export function generate(engine: Engine, turn: EngineTurn, options?: GenerateOptions): Generation {
  return startStream(async (emit) => {
    const { signal, onToken, ...sampling } = checkOptions(options, GENERATE_RULES);
    if (!Array.isArray(turn?.parts) || !turn.automaton) {
      throw new ToolmaskError(
        'invalid-option',
        '`generate` takes a turn. Make one with `compilePlan(…).createTurn(…)`.',
      );
    }
    throwIfStopped(engine.closed);

    return following([signal], async (controller) => {
      const stop = controller.signal;
      const result = await engine.generate(
        turn,
        { ...sampling, signal: stop, onToken: onToken && guarded('onToken', onToken, controller) },
        (text) => {
          // The engine is on another thread, so some tokens are on their way when an abort reaches it.
          if (!stop.aborted) emit(text);
        },
      );
      if (!stop.aborted) return result;
      const error = stopError(stop.reason);
      if (error.code === 'callback-failed') throw error;
      return { ...result, finish: 'aborted' };
    });
  });
}
