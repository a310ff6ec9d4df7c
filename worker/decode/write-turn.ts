import type { ShouldStop } from './backend.js';
import type { Decoding, Step } from './decoding.js';
import { NO_TOKEN, type Sampler } from './sampler.js';
import type { Sequence } from './sequence.js';

export interface Writer {
  readonly sequence: Sequence;
  readonly sampler: Sampler;
  readonly decoding: Decoding;
  /** Tokens that the model's file says must never be sampled. */
  readonly suppressed: readonly number[];
  readonly shouldStop: ShouldStop;
  onStep(step: Step): void;
}

/** Below any real logit, and yet a number, for the case that the mask allows nothing else. */
const SUPPRESSED_LOGIT = -1e30;

/**
 * Samples until the turn is over. The model has read the prompt and the tokens that were forced at the turn's start.
 * Each later pass reads the sampled token and those that were forced after it, as one batch.
 */
export async function writeTurn(writer: Writer): Promise<'end' | 'length' | 'aborted'> {
  const { sequence, decoding, shouldStop, onStep } = writer;
  const { tokens } = decoding;
  for (;;) {
    let read = tokens.length;
    if (!decoding.finish) acceptNext(writer, sequence.backend.logits(0));
    onStep(decoding.takeStep());
    if (decoding.finish) return decoding.finish;

    while (read < tokens.length) {
      if (await shouldStop()) return 'aborted';
      const batch = tokens.slice(read, read + sequence.batchLength(tokens, read));
      read += batch.length;
      if (!(await sequence.append(batch, { outputs: Number(read === tokens.length), shouldStop }))) return 'aborted';
    }
  }
}

function acceptNext(writer: Writer, logits: Float32Array): void {
  const { sampler, decoding, suppressed } = writer;
  for (let index = 0; index < suppressed.length; index++) logits[suppressed[index]] = SUPPRESSED_LOGIT;
  const isProse = decoding.inProse();
  if (isProse) sampler.penalise(logits);

  // The model's own pick is nearly always allowed, and checking one token is far quicker than making the mask.
  const draw = 2 * decoding.tokens.length;
  const first = sampler.pick(logits, draw);
  const token = first === NO_TOKEN || decoding.allows(first) ? first : sampler.pick(logits, draw + 1, decoding.mask());
  if (token === NO_TOKEN) throw new Error('The model gave logits that are not numbers.');
  if (isProse) sampler.count(token);
  decoding.accept(token, token === first ? 'free' : 'corrected');
}
