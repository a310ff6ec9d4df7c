/**
 * A field that takes any stretch of the user's words may also stay empty. A model that has nothing to put there makes a
 * value up, and a plain mask would turn "New York" into whichever of the user's words it minds least. But one that means
 * those words in another language must be held to them. The chance of the best allowed first token tells the two apart:
 * with Granite 4.0 350M it is mostly under 0.02 in the first case, and over 0.1 in the second.
 */
import type { Slot } from '../../../src/mask/layout.js';
import { spellingOf } from '../bytes.js';
import type { Decoding } from '../decoding.js';
import type { Likelihood } from '../likelihood.js';
import type { Place } from './ban.js';
import { respell } from './respell.js';
import { readScalar } from './spelling.js';

/** A field that lists `null` is optional, and such a field is mostly not given. */
const LEAST_CHANCE = { required: 0.03, optional: 0.25 };
/** Inside a stretch of a message, few tokens are allowed. In one too long to mask, nearly all are. */
const MOST_BRIDGES = 64;

export const takesUsersWords = ({ kind, hasCandidates }: Slot): boolean => kind === 'open' && hasCandidates === true;

/** Takes the next step in such a field, where the mask bans what the model wants. */
export function holdToUsersWords(decoding: Decoding, place: Place, likelihood: Likelihood): void {
  const [slot] = place.slots;
  const hasBegun = place.endedAt !== undefined || readScalar(decoding.written.slice(place.before.length), slot).text;
  const allowed = allowedByChance(decoding, likelihood);
  // A model that shortens "email the recruiter" to "email recruiter" would otherwise be cut off after "email".
  const bridge = hasBegun
    ? allowed.slice(0, MOST_BRIDGES).find((each) => leadsTo(decoding, each, likelihood.best))
    : undefined;
  const token = bridge ?? allowed[0];
  const chance = likelihood.of(token);
  const isMeant = hasBegun || chance >= LEAST_CHANCE[slot.listed.includes(null) ? 'optional' : 'required'];
  const none = isMeant ? undefined : respell(decoding, place, '', '');
  if (none && !none.changesNothing) decoding.rewrite(none.kept, none.tokens, 1);
  else decoding.accept(token, 'corrected', chance);
}

/** A backslash may start the escape of any character, so a cornered model takes it. It counts only if nothing else will do. */
function allowedByChance(decoding: Decoding, likelihood: Likelihood): number[] {
  const mask = decoding.mask();
  const allowed: { token: number; score: number }[] = [];
  for (let word = 0; word < mask.length; word++) {
    for (let bits = mask[word]; bits !== 0; bits &= bits - 1) {
      const token = word * 32 + 31 - Math.clz32(bits & -bits);
      const score = likelihood.of(token) - (spellingOf(decoding.lexicon.vocabulary, token).includes('\\') ? 2 : 0);
      allowed.push({ token, score });
    }
  }
  return allowed.sort((a, b) => b.score - a.score).map(({ token }) => token);
}

/** Whether the value goes on with `wanted` once it has taken `token`. */
function leadsTo(decoding: Decoding, token: number, wanted: number): boolean {
  const matcher = decoding.trial();
  return matcher.accept(token) && matcher.openKinds !== 0 && matcher.allows(wanted);
}
