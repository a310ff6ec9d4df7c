/**
 * A field that takes any stretch of the user's words may also stay empty. A model that has nothing to put there makes a
 * value up, and a plain mask would turn "New York" into whichever of the user's words it minds least. But one that means
 * those words in another language or spelling must be held to them. The chance of the best allowed token tells the two
 * apart: with Granite 4.0 350M it is mostly under 0.06 in the first case, and over 0.3 in the second.
 */
import type { Slot } from '../../../src/mask/layout.js';
import type { Decoding } from '../decoding.js';
import type { Place } from './ban.js';
import { respell } from './respell.js';
import { readScalar } from './spelling.js';

const LEAST_CHANCE = 0.08;

export const takesUsersWords = ({ kind, hasCandidates }: Slot): boolean => kind === 'open' && hasCandidates === true;

/** Ends the value where it stands, unless the model finds the mask's pick likely enough. Returns whether it did. */
export function endUnlessMeant(decoding: Decoding, place: Place, chance: number): boolean {
  if (chance >= LEAST_CHANCE || place.endedAt !== undefined) return false;
  const { text } = readScalar(decoding.written.slice(place.before.length), place.slots[0]);
  const ended = respell(decoding, place, text, '');
  if (!ended || ended.changesNothing) return false;
  decoding.rewrite(ended.kept, ended.tokens, 1);
  return true;
}
