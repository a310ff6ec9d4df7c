/**
 * The decoding loop. Each round takes the logits that follow the turn so far, picks one token from them, and lets the
 * mask add any that are forced. Logits that a draft has already given cost no pass through the model.
 */
import { ToolmaskError } from '../../src/errors.js';
import type { DecodingFlags, Ending, TokenReport } from '../../src/run/engine.js';
import { spellingOf, textOf } from './bytes.js';
import type { Decoding, TurnUpdate } from './decoding.js';
import { Likelihood } from './likelihood.js';
import type { Predictor } from './predictor.js';
import { NO_TOKEN, type Sampler } from './sampler.js';

interface TurnWriter {
  readonly predictor: Predictor;
  readonly sampler: Sampler;
  readonly decoding: Decoding;
  /** Tokens that the model's file says must never be sampled. */
  readonly suppressed: readonly number[];
  readonly flags: Pick<DecodingFlags, 'weighsProse' | 'isGreedyInCalls'>;
  readonly review: Review;
  draft(): readonly number[];
  onUpdate(update: TurnUpdate): void;
}

interface PickedToken {
  readonly token: number;
  readonly kind: TokenReport['kind'];
  readonly chance: number;
}

/** The token is taken, or the review has written something in its place, or the turn is over. */
export type Verdict = 'stands' | 'overruled' | Ending;

/** Sees each token before it is taken. It may run the model, which overwrites the logits. Free text may go unweighed. */
export type Review = (picked: PickedToken & { readonly likelihood: Likelihood | undefined }) => Promise<Verdict>;

/** Below any real logit, and yet a number, for the case that the mask allows nothing else. */
const SUPPRESSED_LOGIT = -1e30;

export async function writeTurn(writer: TurnWriter): Promise<Ending> {
  const { predictor, sampler, decoding, suppressed, flags, onUpdate } = writer;
  let ending: Ending | undefined;
  while (!decoding.finish) {
    let logits = predictor.known(decoding.tokens);
    if (!logits) {
      onUpdate(decoding.takeUpdate());
      const allowsShortlist = decoding.inProse() && decoding.due === undefined;
      logits = await predictor.after(decoding.tokens, writer.draft(), allowsShortlist);
      if (!logits) return { finish: 'aborted' };
    }
    for (let index = 0; index < suppressed.length; index++) logits[suppressed[index]] = SUPPRESSED_LOGIT;
    const isProse = decoding.inProse();
    if (isProse) sampler.penalise(logits);
    const likelihood = isProse && !flags.weighsProse ? undefined : new Likelihood(logits);
    const { token, kind, chance } = pick(writer, logits, likelihood, isProse);
    // A shortlist has not settled it, and the next round gets all the logits.
    if (token === NO_TOKEN && predictor.ceiling !== undefined) continue;
    if (token === NO_TOKEN) throw whyNoToken(decoding);

    const verdict = await writer.review({ token, kind, chance, likelihood });
    if (verdict === 'stands') {
      decoding.accept(token, kind, chance);
      if (isProse && decoding.inProse()) sampler.count(token);
    } else if (verdict !== 'overruled') {
      if (verdict.finish === 'aborted') return verdict;
      ending = verdict;
    }
  }
  onUpdate(decoding.takeUpdate());
  return ending ?? { finish: decoding.finish };
}

function pick(
  writer: TurnWriter,
  logits: Float32Array,
  likelihood: Likelihood | undefined,
  isProse: boolean,
): PickedToken {
  const { sampler, decoding } = writer;
  if (decoding.due !== undefined) return pickDue(decoding, decoding.due, likelihood);
  // The model's own pick is nearly always allowed, and checking one token is far quicker than making the mask.
  const { ceiling } = writer.predictor;
  const draw = 2 * decoding.tokens.length;
  const first =
    writer.flags.isGreedyInCalls && !isProse && likelihood?.isSure
      ? likelihood.best
      : sampler.pick(logits, draw, undefined, ceiling);
  const token =
    first === NO_TOKEN || decoding.allows(first) ? first : sampler.pick(logits, draw + 1, decoding.mask(), ceiling);
  return { token, kind: token === first ? 'free' : 'corrected', chance: likelihood?.of(token) ?? 1 };
}

/** The model has been asked about a token that leaves no choice but of spelling. */
function pickDue(decoding: Decoding, due: number, likelihood: Likelihood | undefined): PickedToken {
  if (!likelihood || likelihood.best === due || !decoding.allows(likelihood.best))
    return { token: due, kind: 'forced', chance: likelihood?.of(due) ?? 1 };
  // A model that wants other tokens for the same text has no doubt about the text. But after only the start of that text,
  // or after a space, it may mean to go on otherwise.
  const [wanted, text] = [likelihood.best, due].map((token) => spellingOf(decoding.lexicon.vocabulary, token));
  const mayPart = likelihood.isSure && (text.startsWith(wanted) || wanted === ' ');
  return mayPart ? { token: likelihood.best, kind: 'free', chance: 1 } : { token: due, kind: 'forced', chance: 1 };
}

function whyNoToken(decoding: Decoding): Error {
  if (decoding.mask().some((word) => word !== 0)) return new Error('The model gave logits that are not numbers.');
  const end = JSON.stringify(textOf(decoding.written).slice(-40));
  return new ToolmaskError(
    'unsupported-model',
    `The mask is empty: the model has no token for what must follow ${end}. Change the schema there, or the model.`,
  );
}
