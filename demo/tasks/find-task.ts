import editDistance from 'leven';
import { stemmer } from 'stemmer';
import type { Task } from './task.js';

/** Words that people and models put around a task's name, and which tell no task from another. */
const FILLER = new Set(
  'a an the my our this that it to of for with about on in at and some task tasks one item thing done'.split(' '),
);
/** In a word this long, one wrong letter is taken for a slip. */
const SLIP_LENGTH = 6;

export interface Found {
  /** The best fits: none, one, or several that fit equally well. */
  readonly tasks: readonly Task[];
  /** False if the name and the title each have words that the other lacks, as "walk the dog" and "Feed the dog" do. */
  readonly sure: boolean;
}

/**
 * Finds the task that a name stands for, such as "the cake" for "🎂 Bake a cake". The model writes the name freely, so
 * that it is never made to choose among tasks that the user did not mean.
 */
export function findTask(name: string, list: readonly Task[]): Found {
  const exact = list.find(({ title }) => title.toLowerCase() === name.trim().toLowerCase());
  if (exact) return { tasks: [exact], sure: true };

  const words = wordsOf(name);
  const fits = list.map((task) => ({ task, ...compare(words, wordsOf(task.title)) })).filter(({ score }) => score > 0);
  const score = Math.max(...fits.map((each) => each.score));
  const best = fits.filter((each) => each.score === score);
  return { tasks: best.map(({ task }) => task), sure: best.every(({ sure }) => sure) };
}

/**
 * The task that a new title would only repeat: one with the same words, or with those and a verb before them. So "rent"
 * repeats "Pay rent", but "Buy milk" does not repeat "Buy oat milk".
 */
export function findRepeated(title: string, list: readonly Task[]): Task | undefined {
  const words = wordsOf(title).join(' ');
  const repeated = list.filter((task) => {
    const own = wordsOf(task.title);
    return words !== '' && [own, own.slice(1)].some((some) => some.join(' ') === words);
  });
  return repeated.length === 1 ? repeated[0] : undefined;
}

function compare(name: readonly string[], title: readonly string[]): { score: number; sure: boolean } {
  const shared = title.filter((word) => name.some((other) => isSameWord(word, other)));
  if (shared.length === 0) return { score: 0, sure: false };
  const [coversName, coversTitle] = [shared.length >= name.length, shared.length === title.length];
  if (coversName) return { score: coversTitle ? 4 : 3, sure: true };
  // A title's first word is mostly its verb, and "Pay the gas bill" is not "Pay rent".
  if (shared.length === 1 && shared[0] === title[0] && !coversTitle) return { score: 0, sure: false };
  return { score: shared.length / name.length + Number(coversTitle), sure: coversTitle && title.length > 1 };
}

export function wordsOf(text: string): string[] {
  const plain = text
    .normalize('NFKD')
    .replace(/\p{Diacritic}/gu, '')
    .toLowerCase();
  const words = plain.match(/[\p{L}\p{N}]+/gu) ?? [];
  return [...new Set(words.filter((word) => !FILLER.has(word)).map((word) => stemmer(word)))];
}

function isSameWord(a: string, b: string): boolean {
  if (a === b) return true;
  return Math.min(a.length, b.length) >= SLIP_LENGTH && !/\d/.test(a + b) && editDistance(a, b) === 1;
}
