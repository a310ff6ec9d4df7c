/**
 * A small model can fall into writing one piece of text over and over, until its context is full. This file notices
 * that as the text streams in. Only exact repeats count, so the rows of a table, a list or a program never do, and they
 * must go on for longer than people ask for in words. More is allowed where the request has a number in digits, or
 * itself holds the piece that is repeated. Neither sign depends on a language.
 */
import { ToolmaskError } from '../../errors.js';
import { joinParts } from '../../template/messages.js';
import type { EngineTurn } from '../engine.js';

/** Whether so many repeats, of this length in all, are a loop. */
type LoopTest = (repeats: number, length: number) => boolean;

/** A repetition of so many characters needs few repeats to be a loop. */
const LONG_RUN = 4000;

const WHILE_WRITING: LoopTest = (repeats, length) =>
  (repeats >= 40 && length >= 1200) || (repeats >= 5 && length >= LONG_RUN);
/** A reply that has filled the context has failed anyway, so less evidence will do to say why. */
const AT_CONTEXT_END: LoopTest = (repeats, length) => repeats >= 3 && length >= 300;

/** Every `INTERVAL` characters, the last `WINDOW` characters are searched, so each character has a fixed cost. */
const INTERVAL = 128;
const WINDOW = 64 * INTERVAL;

/** So many characters at the end of a prompt are taken for the user's request. */
const REQUEST_LENGTH = 500;
/** A greater number in a request is not taken for a count of repeats. */
const MOST_ASKED = 1000;
/** A piece of so many letters is more than a word. */
const SENTENCE_LETTERS = 16;

export class RepetitionWatch {
  /** Set once the text is known to be a loop. */
  error?: ToolmaskError;
  readonly #turn: EngineTurn;
  readonly #isInLimitedReasoning: () => boolean;
  #recent = '';
  #unsearched = 0;
  /**
   * What the interval and the window are multiplied by. It doubles when a repetition that was asked for nears the
   * window's size.
   */
  #scale = 1;

  constructor(turn: EngineTurn, isInLimitedReasoning: () => boolean) {
    this.#turn = turn;
    this.#isInLimitedReasoning = isInLimitedReasoning;
  }

  add(text: string): void {
    this.#recent += text;
    this.#unsearched += text.length;
    if (this.#unsearched < INTERVAL * this.#scale) return;
    this.#unsearched = 0;
    this.#search(WHILE_WRITING);
  }

  /** Says that the text has filled the context. */
  endAtContext(): void {
    this.#search(AT_CONTEXT_END);
  }

  #search(isLoop: LoopTest): void {
    this.#recent = this.#recent.slice(-WINDOW * this.#scale);
    const { unit, run } = repeatedEnd(this.#recent, isLoop);
    // A loop in reasoning that has a limit is let be, since the mask will end it and the answer is most often sound.
    if (!run || this.#isInLimitedReasoning()) return;
    const repeats = Math.floor(run.length / unit.length);
    const prompt = joinParts(this.#turn.parts);
    // Models count badly, so they may go half as far again as they were asked to.
    const inWords = isLoop === WHILE_WRITING ? timesAskedInWords(unit, run, prompt) : 0;
    if (repeats <= 1.5 * Math.max(timesAskedFor(prompt), inWords) || prompt.includes(run)) {
      if (2 * run.length > WINDOW * this.#scale) this.#scale *= 2;
      return;
    }
    const shown = JSON.stringify(unit.length > 60 ? `${unit.slice(0, 60)}…` : unit);
    this.error = new ToolmaskError(
      'repetition',
      `The model was repeating itself: it wrote ${shown} ${repeats} times in a row. ` +
        'Reword the request, or set a `frequencyPenalty` or a higher `temperature`.',
    );
  }
}

/** The longest end of a text that is a loop, and the piece that it repeats. Both are empty if there is none. */
function repeatedEnd(text: string, isLoop: LoopTest): { unit: string; run: string } {
  const fromEnd = (index: number) => text.charCodeAt(text.length - 1 - index);
  // Knuth, Morris and Pratt's table for the reversed text. The last `n` characters repeat every `n - borders[n - 1]`.
  const borders = new Int32Array(text.length);
  let [period, length] = [0, 0];
  for (let index = 1, border = 0; index < text.length; index++) {
    while (border > 0 && fromEnd(index) !== fromEnd(border)) border = borders[border - 1];
    if (fromEnd(index) === fromEnd(border)) border++;
    borders[index] = border;
    const size = index + 1;
    if (isLoop(size / (size - border), size)) [period, length] = [size - border, size];
  }
  const run = text.slice(text.length - length);
  return { unit: run.slice(0, period), run };
}

/** The count that a request may have spelt out, in whatever language. Calls get none, since each of them would run. */
function timesAskedInWords(unit: string, run: string, prompt: string): number {
  if (/[<{(]/.test(unit)) return 0;
  if (isQuoted(unit, prompt)) return MOST_ASKED;
  return run.length < LONG_RUN ? 100 : 0;
}

/** Whether the request gives the repeated piece as a text to write. The piece may start anywhere in its own cycle. */
function isQuoted(unit: string, prompt: string): boolean {
  const lettersOf = (text: string) => text.toLowerCase().replace(/\P{L}/gu, '');
  const piece = lettersOf(unit);
  const isTurnOf = (text: string) => text.length === piece.length && (piece + piece).includes(text);
  const request = prompt.slice(-REQUEST_LENGTH);
  // A loop often repeats a word of the request, so a short piece counts only between quotation marks.
  if (piece.length < SENTENCE_LETTERS)
    return (
      piece !== '' &&
      request
        .split(/\p{QMark}/u)
        .map(lettersOf)
        .some(isTurnOf)
    );
  const letters = lettersOf(request);
  return letters.split('').some((_, at) => isTurnOf(letters.slice(at, at + piece.length)));
}

/** The value of a digit of any script. Unicode has each script's digits in a row, from 0 to 9. */
function digitValue(digit: string): string {
  let before = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint((digit.codePointAt(0) as number) - before - 1))) before++;
  return String(before % 10);
}

/** The greatest count that a prompt may be asking for: a number near its end, or a least size in a schema. */
function timesAskedFor(prompt: string): number {
  const request = prompt.slice(-REQUEST_LENGTH);
  const numbers = request.replace(/\p{Nd}/gu, digitValue).match(/\d+(\D000)?/g) ?? [];
  const counts = numbers.map((digits) => Number(digits.replace(/\D/, '')));
  const sizes = Array.from(prompt.matchAll(/min(?:Items|Length)\W+(\d+)/g), ([, size]) => Number(size));
  return Math.max(0, ...counts.filter((count) => count <= MOST_ASKED), ...sizes);
}
