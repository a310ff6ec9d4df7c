import type { Message } from '../../template/messages.js';
import { endsInAnswer, hasActed } from '../history/history.js';
import type { SendOptions } from '../options.js';

/** A run's options: those that it was given, and the chat's defaults where they suit the request. */
export function runOptions(
  request: { readonly message?: Message; readonly regenerate?: boolean },
  messages: readonly Message[],
  defaults: SendOptions,
  given: SendOptions,
): SendOptions {
  const options = { ...defaults };
  const isUnderWay = !request.message && hasActed(messages);
  // The default binds the first turn after the user has spoken. Once a call has been made, it must not demand another.
  if (isUnderWay && options.toolChoice !== 'none') delete options.toolChoice;
  if (!request.regenerate) return { ...options, ...given };

  // A default that makes answers repeatable would give the same words again.
  delete options.seed;
  if (options.temperature === 0) delete options.temperature;
  if (options.topK === 1) delete options.topK;
  // Only the words are written again. A model that may call would often do the whole request a second time.
  const onlyWords = isUnderWay && endsInAnswer(messages) ? ({ toolChoice: 'none' } as const) : {};
  return { ...options, ...given, ...onlyWords };
}
