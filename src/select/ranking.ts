// Joins the searches' results, and says which of them are worth a place in the prompt.
import type { Fit } from './by-words.js';

/** A tool is clearly needed if its score is at least this share of the best one. */
const CLEAR_SHARE = 0.6;
/** Below this share, a tool is offered only for a word of its own. */
const FAIR_SHARE = 0.25;
/** One shared word may be chance. */
const TELLING_WORDS = 2;

/** Each list has the best tool first. */
export interface Ranking {
  readonly clear: readonly string[];
  readonly likely: readonly string[];
  /** The likely tools whose name has a word of the message that no better tool has. */
  readonly named: readonly string[];
  /** The clear tools that have more for them than a common word. Only these are worth a change of the offer. */
  readonly pressing: readonly string[];
  /** The message says too little about any tool to rule the others out. */
  readonly isVague: boolean;
}

/** A small model chooses worse from a longer list, so poor fits are not `likely`, even where there is room for them. */
export function rank(found: readonly Fit[]): Ranking {
  const fits = sumByTool(found).sort((a, b) => b.score - a.score);
  const isVague = (fits[0]?.words.length ?? 0) < TELLING_WORDS;
  const clear = fits.filter(({ score }) => score >= CLEAR_SHARE * fits[0].score).map(({ name }) => name);
  const likely: string[] = [];
  const named: string[] = [];
  const explained = new Set<string>();
  const isNew = (word: string): boolean => !explained.has(word);
  for (const { name, score, words, nameWords } of fits) {
    // A short second request scores far below a long first one, but its words are ones that no better tool has.
    const isLikely = isVague || score >= FAIR_SHARE * fits[0].score || words.some(isNew);
    if (!isLikely) continue;
    likely.push(name);
    if (nameWords.some(isNew)) named.push(name);
    for (const word of words) explained.add(word);
  }
  const pressing = clear.filter((name) => found.some((fit) => fit.name === name && !fit.isFaint));
  return { clear, likely, named, pressing, isVague };
}

function sumByTool(found: readonly Fit[]): Fit[] {
  const sums = new Map<string, Fit>();
  for (const { name, score, words, nameWords } of found) {
    const sum = sums.get(name) ?? { score: 0, words: [], nameWords: [] };
    sums.set(name, {
      name,
      score: sum.score + score,
      words: [...sum.words, ...words],
      nameWords: [...sum.nameWords, ...nameWords],
    });
  }
  return [...sums.values()];
}
