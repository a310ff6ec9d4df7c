import { signal } from '@preact/signals';
import type { TokenReport } from 'toolmask';
import { RateMeter } from './rate-meter.js';

export const tokensPerSecond = signal<number>();

/** An `onToken` for one turn. Its clock starts at the first sampled token, so reading the prompt does not count. */
export function timeTokens(): (token: TokenReport) => void {
  const meter = new RateMeter();
  let count = 0;
  return ({ kind }) => {
    count++;
    // Forced tokens are reported before the engine has evaluated them; the next sampled one pays for them.
    if (kind !== 'forced') tokensPerSecond.value = meter.add(count) ?? tokensPerSecond.value;
  };
}
