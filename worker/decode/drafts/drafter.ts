/**
 * A pass through the model that reads several tokens costs far less than a pass for each. So each pass also reads a
 * draft: a guess at the next tokens. The sampler then picks from each token's logits as it would have anyway, and the
 * draft serves for as long as the picks agree with it. A draft changes how many passes a turn takes, and never its tokens.
 */
import { textOf } from '../bytes.js';
import type { Decoding } from '../decoding.js';
import type { LastMessage } from '../last-message.js';
import { type Guess, guesses, type Sources } from './guesses.js';
import type { Odds } from './odds.js';
import { trigramsOf } from './trigrams.js';

/** About as many as one pass has logits for. */
const MOST_BYTES = 112;
/** Where messages do not end in an end token, the request is taken to be this much of the prompt's end. */
const REQUEST_BYTES = 1000;

export class Drafter {
  readonly #decoding: Decoding;
  readonly #odds: Odds;
  readonly #sources: Sources;
  /** The last guesses, and the length of the turn that they go on from. */
  #last: { start: number; guesses: Guess[] } = { start: 0, guesses: [] };

  constructor(decoding: Decoding, { prompt, bytes }: LastMessage, odds: Odds) {
    const request = bytes.slice(-REQUEST_BYTES);
    this.#decoding = decoding;
    this.#odds = odds;
    this.#sources = { prompt, request, requestTrigrams: new Set(trigramsOf(textOf(request))) };
  }

  /** The next tokens, as far as they are likely enough to pay. With `onlyForced`, nothing is guessed. */
  draft(onlyForced: boolean): number[] {
    const decoding = this.#decoding;
    const odds = this.#odds;
    this.#learn();
    let bytes = '';
    let chance = 1;
    for (const guess of guesses(decoding.trial(), decoding.written, this.#sources)) {
      // One that is too unlikely is still scored, so that its kind can win its place back.
      this.#last.guesses.push(guess);
      const isGuess = guess.kind !== 'forced';
      if (isGuess) chance *= odds.of(guess.kind);
      if (isGuess && (onlyForced || chance < odds.breakEven)) break;
      bytes += guess.bytes;
      if (bytes.length >= MOST_BYTES) break;
    }
    return bytes === '' ? [] : decoding.tokenizer.continuation(textOf(bytes), true).slice(0, decoding.room - 1);
  }

  /** Scores the last guesses against what was written since, up to the first that was wrong. */
  #learn(): void {
    const { written } = this.#decoding;
    let since = written.slice(this.#last.start);
    for (const { kind, bytes } of this.#last.guesses) {
      const wasRight = since.startsWith(bytes);
      if (!wasRight && bytes.startsWith(since)) break;
      this.#odds.noteGuess(kind, wasRight);
      if (!wasRight) break;
      since = since.slice(bytes.length);
    }
    this.#last = { start: written.length, guesses: [] };
  }
}
