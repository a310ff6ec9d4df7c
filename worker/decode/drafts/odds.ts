import type { GuessKind } from './guesses.js';

/** How often each kind of guess is right, before anything is known of the model and the app. */
const PRIORS: Record<GuessKind, number> = {
  forced: 0.98,
  punctuation: 0.9,
  'next member': 0.7,
  'last member': 0.7,
  key: 0.8,
  'mentioned value': 0.75,
  'listed value': 0.4,
  number: 0.7,
  'rest of word': 0.85,
  'next word': 0.6,
  'closing quote': 0.7,
  'long copy': 0.7,
  'short copy': 0.3,
};

/** Each new observation moves an average this much of the way. */
const LEARNING_RATE = 0.08;
/** A wrong guess also wastes the tokens that were forced after it. */
const MARGIN = 1.4;

/** Learns, over a model's life, which guesses come true and what a longer batch costs on this device. */
export class Odds {
  readonly #rates = { ...PRIORS };
  /** What one more token adds to a pass, as a share of a pass of one token. */
  #tokenCost = 0.25;
  #singlePass: number | undefined;

  of(kind: GuessKind): number {
    return this.#rates[kind];
  }

  /** A token that is less likely than this to be kept costs more than it saves. */
  get breakEven(): number {
    return Math.max(0.1, MARGIN * this.#tokenCost);
  }

  noteGuess(kind: GuessKind, wasRight: boolean): void {
    this.#rates[kind] = towards(this.#rates[kind], Number(wasRight));
  }

  notePass(tokens: number, milliseconds: number): void {
    // One slow pass, while the tab was hidden or the code was not yet optimised, must not count for long.
    if (tokens === 1)
      this.#singlePass = Math.min(milliseconds, towards(this.#singlePass ?? milliseconds, milliseconds));
    else if (this.#singlePass) {
      const cost = (milliseconds / this.#singlePass - 1) / (tokens - 1);
      this.#tokenCost = towards(this.#tokenCost, Math.min(Math.max(cost, 0), 1));
    }
  }
}

function towards(average: number, sample: number): number {
  return average + LEARNING_RATE * (sample - average);
}
