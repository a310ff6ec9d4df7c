/**
 * Picks a token from a row of logits. One pass over the vocabulary keeps the likeliest tokens in a small heap, and
 * nearly every token fails its first comparison. Those that are kept pass through min-p, top-p and the temperature.
 * Nothing is allocated, and numbers that are not small integers stay in typed arrays, where they need no box.
 */
import type { Item } from './backend.js';

export interface SamplingSettings {
  /** 0 takes the likeliest token. */
  readonly temperature: number;
  /** 0 keeps every token. */
  readonly topK: number;
  readonly topP: number;
  readonly minP: number;
  /** Taken from the logit of a token that was counted. */
  readonly presencePenalty: number;
  /** Taken from it for each time that it was counted. */
  readonly frequencyPenalty: number;
  /** Shrinks the logit of a recent token towards minus infinity by this factor. 1 changes nothing. */
  readonly repeatPenalty: number;
  /** How many of the last tokens are recent, those of the prompt included, as in llama.cpp. */
  readonly repeatWindow: number;
  readonly seed: number;
}

/** A token whose logit is this far below the best has less than one chance in ten million. */
const NEGLIGIBLE = 16;

export const NO_TOKEN = -1;

export class Sampler {
  /** The candidates: a heap with the least likely on top while they are gathered, and then a list, likeliest first. */
  readonly #tokens: Int32Array;
  readonly #scores: Float64Array;
  /** How often each token was counted, and a list of those that were. */
  readonly #counts: Int32Array;
  readonly #counted: Int32Array;
  #countedLength = 0;
  /** The recent tokens as a ring, how many have passed through it, and a flag for each token that was just shrunk. */
  #recent = new Int32Array();
  #passed = 0;
  readonly #shrunk: Uint8Array;
  #settings!: SamplingSettings;
  #seed = 0;

  constructor(vocabularySize: number) {
    this.#tokens = new Int32Array(vocabularySize);
    this.#scores = new Float64Array(vocabularySize);
    this.#counts = new Int32Array(vocabularySize);
    this.#counted = new Int32Array(vocabularySize);
    this.#shrunk = new Uint8Array(vocabularySize);
  }

  /** Begins a turn that follows these items. */
  start(settings: SamplingSettings, before: readonly Item[] = []): void {
    this.#settings = settings;
    this.#seed = mix(mix(settings.seed | 0) ^ Math.floor(settings.seed / 2 ** 32));
    this.#counts.fill(0);
    this.#countedLength = 0;
    const window = settings.repeatPenalty === 1 ? 0 : settings.repeatWindow;
    if (this.#recent.length !== window) this.#recent = new Int32Array(window);
    this.#passed = 0;
    for (const item of before) if (typeof item === 'number') this.#note(item);
  }

  /** Makes later calls of `penalise` hold this token against itself. */
  count(token: number): void {
    if (this.#counts[token]++ === 0) this.#counted[this.#countedLength++] = token;
    this.#note(token);
  }

  penalise(logits: Float32Array): void {
    const { presencePenalty, frequencyPenalty, repeatPenalty } = this.#settings;
    const recent = Math.min(this.#passed, this.#recent.length);
    for (let index = 0; index < recent; index++) {
      const token = this.#recent[index];
      if (this.#shrunk[token]) continue;
      this.#shrunk[token] = 1;
      logits[token] = logits[token] > 0 ? logits[token] / repeatPenalty : logits[token] * repeatPenalty;
    }
    for (let index = 0; index < recent; index++) this.#shrunk[this.#recent[index]] = 0;
    for (let index = 0; index < this.#countedLength; index++) {
      const token = this.#counted[index];
      logits[token] -= presencePenalty + frequencyPenalty * this.#counts[token];
    }
  }

  /**
   * Gives `NO_TOKEN` if no token has a number for its logit. `mask` has a bit for each token that may be picked.
   * The random choice follows from the seed and `draw` alone, so it does not matter how tokens were batched.
   * Logits up to a `ceiling` are only estimates. If one of those could sway the choice, it also gives `NO_TOKEN`.
   */
  pick(logits: Float32Array, draw: number, mask?: Int32Array, ceiling?: number): number {
    const gathered = this.#gather(logits, mask, ceiling);
    if (gathered <= 1) return gathered === 1 ? this.#tokens[0] : NO_TOKEN;
    this.#sort(gathered);
    return this.#tokens[this.#choose(this.#likelyCount(gathered), draw)];
  }

  #note(token: number): void {
    if (this.#recent.length > 0) this.#recent[this.#passed++ % this.#recent.length] = token;
  }

  #gather(logits: Float32Array, mask: Int32Array | undefined, ceiling: number | undefined): number {
    const { temperature, topK, minP } = this.#settings;
    const scores = this.#scores;
    const size = this.#tokens.length;
    const most = temperature === 0 ? 1 : topK || size;
    const reach = Math.min(-Math.log(minP), NEGLIGIBLE * Math.max(temperature, 1));
    let floor = -Infinity;
    let count = 0;
    for (let token = 0; token < size; token++) {
      if (!(logits[token] > floor)) continue;
      if (mask !== undefined && (mask[token >> 5] & (1 << token)) === 0) continue;
      const place = count < most ? count++ : 0;
      this.#tokens[place] = token;
      scores[place] = logits[token];
      if (place > 0) this.#raise(place);
      else this.#sink(count);
      floor = Math.max(floor, logits[token] - reach, count === most ? scores[0] : floor);
    }
    return ceiling === undefined || (floor > ceiling && !this.#rewardsRepeats()) ? count : 0;
  }

  /** A penalty that is turned round may lift any token. */
  #rewardsRepeats(): boolean {
    const { presencePenalty, frequencyPenalty, repeatPenalty } = this.#settings;
    return presencePenalty < 0 || frequencyPenalty < 0 || repeatPenalty < 1;
  }

  #sort(count: number): void {
    for (let last = count - 1; last > 0; last--) {
      this.#swap(0, last);
      this.#sink(last);
    }
  }

  /** How many of the sorted candidates pass min-p and then top-p. */
  #likelyCount(count: number): number {
    const { minP, topP } = this.#settings;
    const scores = this.#scores;
    let total = 0;
    let kept = 0;
    for (; kept < count; kept++) {
      const weight = Math.exp(scores[kept] - scores[0]);
      if (weight < minP) break;
      total += weight;
    }
    if (topP >= 1) return kept;
    let needed = 1;
    for (let sum = 1; needed < kept && sum < topP * total; needed++) sum += Math.exp(scores[needed] - scores[0]);
    return needed;
  }

  #choose(count: number, draw: number): number {
    const { temperature } = this.#settings;
    const scores = this.#scores;
    const best = scores[0];
    let total = 0;
    for (let index = 0; index < count; index++) {
      total += Math.exp((scores[index] - best) / temperature);
      scores[index] = total;
    }
    const target = ((mix(this.#seed ^ mix(draw)) & (2 ** 30 - 1)) / 2 ** 30) * total;
    let index = 0;
    while (index < count - 1 && scores[index] <= target) index++;
    return index;
  }

  #raise(start: number): void {
    const scores = this.#scores;
    for (let place = start; place > 0 && scores[place] < scores[(place - 1) >> 1]; place = (place - 1) >> 1) {
      this.#swap(place, (place - 1) >> 1);
    }
  }

  /** Moves the top of a heap of `count` down to its place. */
  #sink(count: number): void {
    const scores = this.#scores;
    for (let place = 0, child = 1; child < count; place = child, child = 2 * child + 1) {
      if (child + 1 < count && scores[child + 1] < scores[child]) child++;
      if (scores[child] >= scores[place]) return;
      this.#swap(place, child);
    }
  }

  #swap(a: number, b: number): void {
    const token = this.#tokens[a];
    const score = this.#scores[a];
    this.#tokens[a] = this.#tokens[b];
    this.#scores[a] = this.#scores[b];
    this.#tokens[b] = token;
    this.#scores[b] = score;
  }
}

/** Scrambles 31 bits into 31 others, which are still a small integer to every JavaScript engine. */
function mix(value: number): number {
  let bits = Math.imul(value ^ 0x3c6ef372 ^ (value >>> 16), 0x21f0aaad);
  bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
  return (bits ^ (bits >>> 15)) >> 1;
}
