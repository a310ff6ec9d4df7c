import type { Reader } from '../../plan/read/reader.js';
import type { WeighedToken } from '../engine.js';

/**
 * How likely the model found each call of a turn: the product of its tokens' chances. What opens a call counts towards
 * it, and so does the choice to end the turn after the last one. `reader` is a fresh one for that turn.
 */
export function confidences(tokens: readonly WeighedToken[], reader: Reader, callCount: number): number[] {
  const products = Array.from({ length: callCount }, () => 1);
  for (const { text, chance } of tokens) {
    const call = Math.min(reader.callCount, callCount - 1);
    const isProse = reader.feed(text).some(({ type }) => type !== 'call-delta');
    if (!isProse) products[call] *= chance;
  }
  return products;
}
