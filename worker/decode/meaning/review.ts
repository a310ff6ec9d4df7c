/** Looks at each token before the turn takes it, and steps in where the mask would change what the model meant. */
import type { Item } from '../backend.js';
import type { Likelihood } from '../likelihood.js';
import type { Review, Verdict } from '../write-turn.js';
import { findBan } from './ban.js';
import { actOnMeaning } from './find-meaning.js';
import { asMention } from './mention.js';
import { refuseLength } from './refuse.js';
import { holdToUsersWords, takesUsersWords } from './users-words.js';
import type { RunningTurn } from './write-on.js';

interface ReviewedTurn extends RunningTurn {
  readonly prompt: readonly Item[];
  /** Has the last word on a token of a call that nothing else has objected to. */
  readonly checkChoice?: Review;
}

export function reviewFor(turn: ReviewedTurn): Review {
  const { prompt, decoding, checkChoice } = turn;
  const hasUsersWords = decoding.options.automaton.slots.some(takesUsersWords);
  // How many more of this value's tokens the model was sure of than not. Free text has open choices, and is still meant.
  let conviction = 0;

  function keepAsText(token: number): Verdict {
    const mention = asMention(decoding, prompt, token);
    for (const each of mention ?? []) if (!decoding.finish) decoding.accept(each, 'corrected');
    return mention ? 'overruled' : 'stands';
  }

  async function heedBan(likelihood: Likelihood): Promise<Verdict> {
    const isHeeded = likelihood.isSure || conviction > 0;
    const ban = (isHeeded || hasUsersWords) && !decoding.allows(likelihood.best) && findBan(decoding, likelihood.best);
    if (ban && 'slots' in ban && ban.slots.some(takesUsersWords)) {
      holdToUsersWords(decoding, ban, likelihood);
      return 'overruled';
    }
    if (!ban || !isHeeded) return 'stands';
    if ('wanted' in ban) return refuseLength(decoding, ban);
    const isProven = conviction > 1;
    conviction = 0;
    return actOnMeaning(turn, ban, likelihood, isProven);
  }

  return async (picked) => {
    const { token, likelihood } = picked;
    conviction = (decoding.isInScalar ? conviction : 0) + (likelihood?.isSure ? 1 : -1);
    if (decoding.inProse() || !likelihood) return keepAsText(token);
    const verdict = await heedBan(likelihood);
    return verdict === 'stands' && checkChoice ? checkChoice(picked) : verdict;
  };
}
