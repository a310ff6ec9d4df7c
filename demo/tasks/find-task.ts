import editDistance from 'leven';
import { stemmer } from 'stemmer';
import type { Task } from './task.js';

/** Words that people and models put around a task's name, and which tell no task from another. */
const FILLER = new Set(
  'a an the my our this that it to of for with about on in at and some task tasks one item thing done'.split(' '),
);
/** Filler that can still tell "Turn on the fan" from "Turn off the fan", or vitamin A from vitamin D. */
const SMALL_BUT_TELLING = /\b(on|in)\b|\ba$/g;
/** In a word this long, one wrong letter is taken for a slip. */
const SLIP_LENGTH = 6;

export interface Found {
  /** The best fits: none, one, or several that fit equally well. */
  readonly tasks: readonly Task[];
  /** False if the name has a word that the title lacks, as "walk the dog" has beside "Feed the dog". */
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
  const fits = list
    .map((task) => ({ task, score: fitOf(words, wordsOf(task.title)) }))
    .filter(({ score }) => score > 0);
  const score = Math.max(...fits.map((each) => each.score));
  const tasks = fits.filter((each) => each.score === score).map(({ task }) => task);
  return { tasks, sure: tasks.every(({ title }) => hasEveryWord(title, name)) };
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

/** How well a name fits a title, from 0 for not at all. */
function fitOf(name: readonly string[], title: readonly string[]): number {
  const shared = title.filter((word) => name.some((other) => isSameWord(word, other)));
  if (shared.length === 0) return 0;
  const [coversName, coversTitle] = [shared.length >= name.length, shared.length === title.length];
  if (coversName) return coversTitle ? 4 : 3;
  // A title's first word is mostly its verb, and "Pay the gas bill" is not "Pay rent".
  if (shared.length === 1 && shared[0] === title[0] && !coversTitle) return 0;
  return shared.length / name.length + Number(coversTitle);
}

export function hasEveryWord(text: string, part: string): boolean {
  const allWords = (each: string) => [...wordsOf(each), ...(each.trim().toLowerCase().match(SMALL_BUT_TELLING) ?? [])];
  const own = allWords(text);
  return allWords(part).every((word) => own.includes(word));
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
