import type { UnmetValue } from '../../../src/plan/read/unmet-value.js';
import type { Ending } from '../../../src/run/engine.js';
import type { Bytes } from '../bytes.js';
import type { Decoding } from '../decoding.js';
import type { WrongLength } from './ban.js';

/** Ends the turn on the bytes that the model meant. The page's reader then says what is wrong with them. */
export function refuse(decoding: Decoding, bytes: Bytes, unmet: UnmetValue): Ending {
  decoding.breakOff(bytes);
  return { finish: 'end', unmet };
}

/** To drop an item, or to have the model make one up, changes the list. */
export function refuseLength(decoding: Decoding, { wanted, allowed }: WrongLength): Ending {
  return refuse(decoding, allowed + (wanted === 'more' ? ',' : ' '), { kind: 'length', wanted });
}
