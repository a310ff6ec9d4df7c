import { ToolmaskError } from '../../errors.js';
import type { SlotKind } from '../../mask/layout.js';
import type { UnmetValue } from '../../plan/read/unmet-value.js';
import type { GenerateResult, Generation, Usage } from '../engine.js';

/** What the reader of a chat's turn and the reader of an object have in common. */
export interface OutputReader<Event, Outcome> {
  feed(text: string): readonly Event[];
  complete(options: { truncated: boolean }): Outcome;
  declines(isLastTry: boolean): SlotKind[];
  breakOff(unmet: UnmetValue): Outcome;
}

/** Passes a generation through its turn's reader. Anything but the model's own end of turn counts as truncated. */
export async function readTurn<Event, Outcome extends { events: readonly Event[] }>(
  generation: Generation,
  reader: OutputReader<Event, Outcome>,
  onEvent: (event: Event) => void,
): Promise<GenerateResult & { outcome: Outcome }> {
  for await (const text of generation) for (const event of reader.feed(text)) onEvent(event);
  const result = await generation.result;
  const outcome = result.unmet
    ? reader.breakOff(result.unmet)
    : reader.complete({ truncated: result.finish !== 'end' });
  for (const event of outcome.events) onEvent(event);
  return { ...result, outcome };
}

/** Says which limit cut a turn off. */
export function lengthError({ promptTokens, generatedTokens }: Usage, contextSize: number, maxTokens = Infinity) {
  if (generatedTokens < maxTokens && promptTokens + generatedTokens >= contextSize) {
    return new ToolmaskError(
      'context-overflow',
      `The reply was cut off after ${generatedTokens} tokens: the prompt takes ${promptTokens} of the context's ` +
        `${contextSize}. Load the model with a larger \`contextSize\`, or shorten the prompt.`,
    );
  }
  return new ToolmaskError(
    'max-tokens',
    `The reply was cut off after ${generatedTokens} tokens. Raise \`maxTokens\`, or limit \`thinking\`.`,
  );
}
