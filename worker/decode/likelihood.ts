/** A token whose logit is this far below the best has less than one chance in a million, and is left out of sums. */
const NEGLIGIBLE = 14;
/** A model is sure enough to be listened to if it spreads its bets over no more tokens than this, in effect. */
const SURE_AMONG = 20;

/** What a model thinks of the next token, with no mask and no temperature. */
export class Likelihood {
  /** The likeliest token. */
  readonly best: number;
  /** False for a model that wants nothing in particular, as one with random weights does. */
  readonly isSure: boolean;
  readonly #logits: Float32Array;
  readonly #logTotal: number;

  constructor(logits: Float32Array) {
    let best = 0;
    let floor = -Infinity;
    let total = 0;
    let squares = 0;
    // Weights are relative to the best logit so far, and shrink when a better one turns up.
    for (let token = 0; token < logits.length; token++) {
      if (!(logits[token] > floor)) continue;
      const weight = Math.exp(-Math.abs(logits[token] - logits[best]));
      if (logits[token] > logits[best] || total === 0) {
        total = total * weight + 1;
        squares = squares * weight * weight + 1;
        best = token;
        floor = logits[token] - NEGLIGIBLE;
      } else {
        total += weight;
        squares += weight * weight;
      }
    }
    this.best = best;
    this.isSure = total * total <= SURE_AMONG * squares;
    this.#logits = logits;
    this.#logTotal = logits[best] + Math.log(total);
  }

  /** The token's probability. It is good until the logits change. */
  of(token: number): number {
    return Math.min(1, Math.exp(this.#logits[token] - this.#logTotal));
  }
}
