import { ToolmaskError } from '../../errors.js';
import { checkOptions } from '../../options.js';
import { throwIfStopped } from '../async/abort.js';
import { startStream } from '../async/stream.js';
import type { Engine, EngineTurn, GenerateOptions, Generation } from '../engine.js';
import { GENERATE_RULES } from '../options.js';
import { attemptTurn } from './attempt.js';
import type { ReadEvent } from './stop-texts.js';
import type { OutputReader, ReadOutcome } from './turn-reading.js';

type AnyReader = OutputReader<ReadEvent, ReadOutcome<ReadEvent> & { error?: ToolmaskError }>;

/** `model.generate`: one attempt at a turn, whose output the app reads by itself. */
export function generate(
  engine: Engine,
  turn: EngineTurn & { createReader?(): AnyReader },
  given?: GenerateOptions,
): Generation {
  return startStream(async (emit) => {
    const options = checkOptions(given, GENERATE_RULES);
    if (!Array.isArray(turn?.parts) || !turn.automaton) {
      throw new ToolmaskError(
        'invalid-option',
        '`generate` takes a turn. Make one with `compilePlan(…).createTurn(…)`.',
      );
    }
    throwIfStopped(engine.closed);
    const reader = turn.createReader?.() ?? plainReader(turn);
    const { finish, usage, outcome, unmet, repetition } = await attemptTurn(engine, turn, reader, options, {
      onPassage: ({ output }) => output && emit(output),
    });
    const error = unmet ? outcome.error : repetition;
    return error ? { finish: 'length', usage, error } : { finish, usage };
  });
}

/** For a turn that the app has put together by itself. Stop texts bind it only if it is all free text. */
function plainReader({ automaton }: EngineTurn): AnyReader {
  const complete = () => ({ type: 'answer', text: '', events: [] });
  const advice = 'The model meant a value that the automaton does not allow. Ask again, or allow more.';
  const breakOff = () => ({ ...complete(), error: new ToolmaskError('invalid-input', advice) });
  return {
    feed: (text) => [{ type: 'text', text }],
    complete,
    breakOff,
    ...(automaton.open && { stopAnswer: complete }),
  };
}
