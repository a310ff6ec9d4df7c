/**
 * A field that takes any stretch of the user's words may also stay empty. A model that has nothing to put there makes a
 * value up, and a plain mask would turn "New York" into whichever of the user's words it minds least. But one that means
 * those words in another language must be held to them. The chance of the best allowed first token tells the two apart:
 * with Granite 4.0 350M it is mostly under 0.02 in the first case, and over 0.1 in the second.
 */
import type { Slot } from '../../../src/mask/layout.js';
import type { Decoding } from '../decoding.js';
import type { Place } from './ban.js';
import { respell } from './respell.js';
import { readScalar } from './spelling.js';

/** A field that lists `null` is optional, and such a field is mostly not given. */
const LEAST_CHANCE = { required: 0.03, optional: 0.25 };

export const takesUsersWords = ({ kind, hasCandidates }: Slot): boolean => kind === 'open' && hasCandidates === true;

/** Leaves a value empty that has not begun, unless the model finds the mask's pick likely enough. Says whether it did. */
export function endUnlessMeant(decoding: Decoding, place: Place, chance: number): boolean {
  const [slot] = place.slots;
  if (chance >= LEAST_CHANCE[slot.listed.includes(null) ? 'optional' : 'required']) return false;
  if (place.endedAt !== undefined || readScalar(decoding.written.slice(place.before.length), slot).text) return false;
  const ended = respell(decoding, place, '', '');
  if (!ended || ended.changesNothing) return false;
  decoding.rewrite(ended.kept, ended.tokens, 1);
  return true;
}
