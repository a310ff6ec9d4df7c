import type { Item, ShouldStop } from './backend.js';
import type { Sequence } from './cache/sequence.js';
import { sharedLength } from './items.js';

/** The most tokens that one pass gives logits for. */
export const MAX_OUTPUTS = 32;
/** A pass that must be taken again loses about as much time as this many shortlists save. */
const COST_OF_MISS = 4;

/**
 * Gives the logits that follow any tokens of a turn, and reads only what it must for that. A pass may read further
 * tokens that are expected next. For as long as the turn then keeps to them, their logits are there with no new pass.
 */
export class Predictor {
  /** The passes through the model so far. */
  steps = 0;
  /** Told how many tokens each pass read, and how long it took. */
  onPass?: (tokens: number, milliseconds: number) => void;
  /** If the last pass made a shortlist, the logit above which all are exact. Asking again then gives them all. */
  ceiling: number | undefined;
  /** What the turn's shortlists have saved. They stop once they have cost more. */
  #saved = 0;
  readonly #sequence: Sequence;
  readonly #prompt: readonly Item[];
  readonly #shouldStop: ShouldStop;
  /** The turn's tokens that the model holds. */
  #held: readonly number[];
  /** How many of them come before the last pass's first row of logits. */
  #firstRow: number;

  /** The model holds the prompt and `replyStart`, and has logits for their last token. */
  constructor(sequence: Sequence, prompt: readonly Item[], replyStart: readonly number[], shouldStop: ShouldStop) {
    this.#sequence = sequence;
    this.#prompt = prompt;
    this.#shouldStop = shouldStop;
    this.#held = replyStart;
    this.#firstRow = replyStart.length;
  }

  /** Whether reading these tokens would take back some that cost a recurrent model its latest state. */
  mustReadAgain(tokens: readonly number[]): boolean {
    return this.#sequence.backend.isRecurrent && sharedLength(this.#held, tokens) < this.#held.length;
  }

  /** The logits, if the last pass gave them all. */
  known(tokens: readonly number[]): Float32Array | undefined {
    const isKnown = this.#wasAsked(tokens) && this.ceiling === undefined;
    return isKnown ? this.#sequence.backend.logits(tokens.length - this.#firstRow) : undefined;
  }

  /** Gives undefined after an abort. */
  async after(
    tokens: readonly number[],
    expected: readonly number[] = [],
    allowsShortlist = false,
  ): Promise<Float32Array | undefined> {
    const known = this.known(tokens);
    if (known) return known;
    const sequence = this.#sequence;
    const shouldStop = this.#shouldStop;
    const extra = expected.slice(0, Math.min(MAX_OUTPUTS, sequence.backend.batchSize) - 1);
    const wasMissed = this.#wasAsked(tokens);
    if (this.ceiling !== undefined) this.#saved += wasMissed ? -COST_OF_MISS : 1;
    const mayShortlist = allowsShortlist && !wasMissed && this.#saved >= 0;
    const items = [...this.#prompt, ...tokens, ...extra];
    const lastBatchBy = items.length - extra.length - 1;
    // A recurrent model copies its state for a draft, and back after a wrong one. That is a part of what drafts cost.
    let startTime = performance.now();
    await sequence.rewind(Math.min(this.#prompt.length + sharedLength(this.#held, tokens), lastBatchBy));
    if (extra.length > 0) await sequence.checkpoint('passing');

    while (sequence.length < items.length) {
      if (await shouldStop()) return undefined;
      const start = sequence.length;
      const reach = start + sequence.batchLength(items, start);
      const isLast = reach === items.length;
      const batch = items.slice(start, isLast ? reach : Math.min(reach, lastBatchBy));
      if (!(await sequence.append(batch, { outputs: isLast ? extra.length + 1 : 0, shouldStop, mayShortlist })))
        return undefined;
      this.steps++;
      this.onPass?.(batch.length, performance.now() - startTime);
      startTime = performance.now();
    }
    this.#held = [...tokens, ...extra];
    this.#firstRow = tokens.length;
    this.ceiling = sequence.backend.ceiling;
    return sequence.backend.logits(0);
  }

  #wasAsked(tokens: readonly number[]): boolean {
    return tokens.length >= this.#firstRow && sharedLength(this.#held, tokens) === tokens.length;
  }
}
