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
    if (bound <= best.chance) break;
    const rest = await chanceOfWhole(predictor, list, shared + 1, best.chance / bound);
    if (rest === undefined) return undefined;
    const chance = bound * rest;
    if (chance > best.chance) best = { index, chance };
  }
  return { ...rewrites[best.index], chance: best.chance };
}

/** How likely the model finds `tokens` from `start` on. It stops at `floor`, and gives undefined after an abort. */
export async function chanceOfWhole(
  predictor: Predictor,
  tokens: readonly number[],
  start: number,
  floor = 0,
): Promise<number | undefined> {
  let chance = 1;
  for (let length = start; length < tokens.length && chance > floor; length++) {
    const next = await predictor.after(tokens.slice(0, length), tokens.slice(length, -1));
    if (!next) return undefined;
    chance *= new Likelihood(next).of(tokens[length]);
  }
  return chance;
}
