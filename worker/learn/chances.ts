/**
 * Joins two opinions on which tool a message needs. The classifier has seen the examples, and only this message. The
 * model has seen the tools and the whole conversation, and no example. A choice's score is
 *
 *     the classifier's + a little of the model's log-probability + the follow-up score × the model's probability,
 *
 * so the model settles near ties, and counts the more, the more the message leans on what came before it.
 */
import type { Chances } from '../../src/run/learn/lesson.js';

const MODEL_WEIGHT = 0.02;
/** A small model is often sure and wrong, so no log-probability counts as less than this. */
const LEAST_LOG = -10;
/** A wrong call costs more than a missed one, and what needs no tool is more varied than any examples of it. */
const NO_TOOL_BONUS = 0.07;
/** A lead of this much makes a choice e times as likely. It is set so that chances come true as often as they say. */
const SCORE_UNIT = 0.07;
/** The model's opinion is made exact for so many of the classifier's best choices. */
const CONTENDERS = 3;

/** Gives the model's probability of each choice, exactly for the contenders, or undefined if it cannot be had. */
type AskModel = (contenders: readonly number[]) => Promise<readonly number[] | undefined>;

/** `classScores` has one for each tool, then that for no tool, and last that for a follow-up. */
export async function chancesOf(classScores: readonly number[], mustCall: boolean, ask: AskModel): Promise<Chances> {
  const followUp = Math.max(0, classScores[classScores.length - 1]);
  let scores = classScores.slice(0, -1);
  scores[scores.length - 1] += mustCall ? -Infinity : NO_TOOL_BONUS;
  const ranked = [...scores.keys()].sort((a, b) => scores[b] - scores[a]);
  const isFollowUp = followUp > scores[ranked[0]];

  // Most often the lead is more than the model could undo, and asking it would only take time.
  const isClose = scores[ranked[0]] - scores[ranked[1]] < followUp - MODEL_WEIGHT * LEAST_LOG;
  const own = isClose && (await ask(ranked.slice(0, CONTENDERS)));
  if (own) {
    const bonus = (chance: number) => MODEL_WEIGHT * Math.max(LEAST_LOG, Math.log(chance)) + followUp * chance;
    scores = scores.map((score, choice) => score + bonus(own[choice]));
  }
  const best = Math.max(...scores);
  const weights = scores.map((score) => Math.exp((score - best) / SCORE_UNIT));
  const total = weights.reduce((sum, weight) => sum + weight);
  return { chances: weights.map((weight) => weight / total), isFollowUp };
}
