import editDistance from 'leven';
import type { Word } from './words.js';

/** The most edits that `isSlipFor` forgives, apart from a word's missing end. */
export const MOST_EDITS = 2;

/**
 * Whether a word that the user wrote may stand for a name's word that it is not equal to: as its start, with another
 * ending, or with a typo. The shorter a word, the sooner a slip makes another word of it, as with "rent" and "tent", or
 * "Mark" and "Mary". So the first letter must be right, and a number must be exact. A plural's "s" counts on a short word too.
 */
export function isSlipFor({ folded: written, isCapitalised }: Word, meant: string): boolean {
  const shorter = Math.min(written.length, meant.length);
  if (written[0] !== meant[0] || /\p{N}/u.test(written + meant)) return false;
  if (shorter >= 3 && written === `${meant}s`) return true;
  if (shorter < (isCapitalised ? 3 : 4)) return false;
  let shared = 0;
  while (shared < shorter && written[shared] === meant[shared]) shared++;
  if (shared === written.length) return true;
  if (shared >= 4 && written.length + meant.length - 2 * shared <= 3) return true;

  return isTypoFor(written, meant);
}

/** Whether two letters have changed places, or as many are wrong as words of this length forgive. */
export function isTypoFor(written: string, meant: string): boolean {
  if (written === meant || written[0] !== meant[0]) return false;
  const shorter = Math.min(written.length, meant.length);
  let shared = 0;
  while (shared < shorter && written[shared] === meant[shared]) shared++;
  const edits = editDistance(written, meant);
  const isSwap = edits === 2 && written[shared] === meant[shared + 1] && written[shared + 1] === meant[shared];
  if (isSwap && written.slice(shared + 2) === meant.slice(shared + 2)) return true;
  return edits <= (shorter >= 8 ? MOST_EDITS : shorter >= 5 || written.length !== meant.length ? 1 : 0);
}
