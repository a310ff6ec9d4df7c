import type { Reader } from '../../plan/read/reader.js';
import type { WeighedToken } from '../engine.js';

/**
 * How likely the model found each call of a turn, as the product of its tokens' chances. The marker that opens a call
 * counts towards that call, and the choice to end the turn counts towards the last one. `reader` must be a fresh reader
 * for the turn, since it is fed the tokens again in order to tell which call each belongs to.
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
