import { sharedLength } from '../items.js';
import { Likelihood } from '../likelihood.js';
import type { Predictor } from '../predictor.js';
import type { Rewrite } from './respell.js';

/** Each takes a pass through the model. */
const MOST_SCORED = 12;

/**
 * The rewrite that the model finds likeliest as a whole, and how likely. They are scored in the order of the token at
 * which they part. No rewrite is likelier than that token, so most are never read. Gives undefined after an abort.
 */
export async function likeliest(
  predictor: Predictor,
  turn: readonly number[],
  rewrites: readonly Rewrite[],
): Promise<(Rewrite & { chance: number }) | undefined> {
  const lists = rewrites.map(({ kept, tokens }) => [...turn.slice(0, kept), ...tokens]);
  const shared = Math.min(...lists.map((list) => Math.min(sharedLength(list, lists[0]), list.length - 1)));
  const logits = await predictor.after(lists[0].slice(0, shared));
  if (!logits) return undefined;
  const parting = new Likelihood(logits);
  const ranked = lists.map((list, index) => ({ list, index, bound: parting.of(list[shared]) }));
  ranked.sort((a, b) => b.bound - a.bound);

  let best = { index: ranked[0].index, chance: 0 };
  for (const { list, index, bound } of ranked.slice(0, MOST_SCORED)) {
    let chance = bound;
    for (let length = shared + 1; length < list.length && chance > best.chance; length++) {
      const next = await predictor.after(list.slice(0, length), list.slice(length, -1));
      if (!next) return undefined;
      chance *= new Likelihood(next).of(list[length]);
    }
    if (chance > best.chance) best = { index, chance };
  }
  return { ...rewrites[best.index], chance: best.chance };
}
