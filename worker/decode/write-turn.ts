/**
 * The decoding loop. Each round takes the logits that follow the turn so far, picks one token from them, and lets the
 * mask add any that are forced. Logits that a draft has already given cost no pass through the model.
 */
import type { UnmetValue } from '../../src/plan/read/unmet-value.js';
import type { Ending, TokenReport } from '../../src/run/engine.js';
import type { Decoding, TurnUpdate } from './decoding.js';
import { Likelihood } from './likelihood.js';
import { actOnMeaning, placeOfBan } from './meaning/find-meaning.js';
import type { Predictor } from './predictor.js';
import { NO_TOKEN, type Sampler } from './sampler.js';

interface TurnWriter {
  readonly predictor: Predictor;
  readonly sampler: Sampler;
  readonly decoding: Decoding;
  /** Tokens that the model's file says must never be sampled. */
  readonly suppressed: readonly number[];
  draft(): readonly number[];
  onUpdate(update: TurnUpdate): void;
}

interface PickedToken {
  readonly token: number;
  readonly kind: TokenReport['kind'];
  readonly chance: number;
}

/** Below any real logit, and yet a number, for the case that the mask allows nothing else. */
const SUPPRESSED_LOGIT = -1e30;

export async function writeTurn(writer: TurnWriter): Promise<Ending> {
  const { predictor, sampler, decoding, suppressed, onUpdate } = writer;
  let unmet: UnmetValue | undefined;
  let leftToMask: number | undefined;
  while (!decoding.finish) {
    let logits = predictor.known(decoding.tokens);
    if (!logits) {
      onUpdate(decoding.takeUpdate());
      logits = await predictor.after(decoding.tokens, writer.draft());
      if (!logits) return { finish: 'aborted' };
    }
    for (let index = 0; index < suppressed.length; index++) logits[suppressed[index]] = SUPPRESSED_LOGIT;
    const isProse = decoding.inProse();
    if (isProse) sampler.penalise(logits);
    const likelihood = isProse && !decoding.options.weighsProse ? undefined : new Likelihood(logits);
    // This comes first, since finding out what the model meant overwrites the logits.
    const { token, kind, chance } = pick(writer, logits, likelihood, isProse);

    const place =
      !isProse && likelihood?.isSure && !decoding.allows(likelihood.best) && placeOfBan(decoding, likelihood.best);
    if (place && place.before.length !== leftToMask) {
      const outcome = await actOnMeaning(decoding, predictor, place, likelihood);
      if (outcome === 'aborted') return { finish: 'aborted' };
      if (typeof outcome === 'object') unmet = outcome;
      if (outcome !== 'mask') continue;
      leftToMask = place.before.length;
    }
    decoding.accept(token, kind, chance);
    if (isProse && decoding.inProse()) sampler.count(token);
  }
  onUpdate(decoding.takeUpdate());
  return { finish: decoding.finish ?? 'end', unmet };
}

function pick(
  writer: TurnWriter,
  logits: Float32Array,
  likelihood: Likelihood | undefined,
  isProse: boolean,
): PickedToken {
  const { sampler, decoding } = writer;
  if (decoding.due !== undefined) {
    // A model that wants other tokens for the same text has no doubt about the text.
    const isAgreed = !likelihood || (likelihood.best !== decoding.due && decoding.allows(likelihood.best));
    return { token: decoding.due, kind: 'forced', chance: isAgreed ? 1 : likelihood.of(decoding.due) };
  }
  // The model's own pick is nearly always allowed, and checking one token is far quicker than making the mask.
  const draw = 2 * decoding.tokens.length;
  const first =
    decoding.options.isGreedyInCalls && !isProse && likelihood?.isSure ? likelihood.best : sampler.pick(logits, draw);
  const token = first === NO_TOKEN || decoding.allows(first) ? first : sampler.pick(logits, draw + 1, decoding.mask());
  if (token === NO_TOKEN) throw new Error('The model gave logits that are not numbers.');
  return { token, kind: token === first ? 'free' : 'corrected', chance: likelihood?.of(token) ?? 1 };
}
