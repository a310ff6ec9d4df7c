/** Splits a text into words, and finds a word's other forms. It knows no language. */
import { spaced } from '../plan/tools/name-words.js';
import { getOrMake } from '../schema/memo.js';

/** One of these characters says as much as a word, and particles follow them with no space. */
const DENSE = /[\p{sc=Han}\p{sc=Hangul}]/u;
const WORD = /[\p{sc=Han}\p{sc=Hangul}]|(?:(?![\p{sc=Han}\p{sc=Hangul}])[\p{L}\p{M}])+|\p{N}+/gu;
/** Scripts that have no spaces, in which each run of three letters stands for a word. */
const UNSPACED = /[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
/** Two words are forms of one if they share this much of their runs of three letters. */
const LEAST_LIKENESS = 0.5;
/** In every language the commonest words are the shortest. From so many letters on, a word counts in full. */
const FULL_LENGTH = 5;

/** A text's words, without case or accents. */
export function wordsOf(text: string): string[] {
  const plain = spaced(text)
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .toLowerCase();
  return (plain.match(WORD) ?? []).flatMap((word) => (UNSPACED.test(word) && word.length > 3 ? triples(word) : word));
}

const triples = (text: string): string[] => Array.from({ length: text.length - 2 }, (_, at) => text.slice(at, at + 3));

export const isNumber = (word: string): boolean => /^\p{N}/u.test(word);

/** From 0 to 1: how much a word is likely to say, by its length. */
export const weightOf = (word: string): number =>
  DENSE.test(word) || isNumber(word) ? 1 : Math.min(1, word.length / FULL_LENGTH);

/**
 * Gives a function that finds a word's forms among these, each with a likeness up to 1. An ending, an article that is
 * joined on or a slip changes only a few of a word's runs of letters.
 */
export function formsAmong(words: Iterable<string>): (word: string) => Map<string, number> {
  const byRun = new Map<string, string[]>();
  const runCounts = new Map<string, number>();
  for (const word of words) {
    const runs = runsOf(word);
    runCounts.set(word, runs.size);
    for (const run of runs) getOrMake(byRun, run, () => []).push(word);
  }
  return (word) => {
    const runs = runsOf(word);
    const shared = new Map<string, number>();
    for (const run of runs) for (const other of byRun.get(run) ?? []) shared.set(other, (shared.get(other) ?? 0) + 1);
    const likenesses = Array.from(shared, ([other, count]): [string, number] => [
      other,
      (2 * count) / (runs.size + (runCounts.get(other) as number)),
    ]);
    return new Map(likenesses.filter(([, likeness]) => likeness >= LEAST_LIKENESS));
  };
}

/** The first run marks the word's start. What can have no other forms is its only run. */
function runsOf(word: string): Set<string> {
  return new Set(word.length < 3 || isNumber(word) || UNSPACED.test(word) ? [`${word}.`] : triples(` ${word}`));
}
