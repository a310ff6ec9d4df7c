/**
 * The decoding loop. Each round takes the logits that follow the turn so far, picks one token from them, and lets the
 * mask add any that are forced. Logits that a draft has already given cost no pass through the model.
 */
import { ToolmaskError } from '../../src/errors.js';
import type { UnmetValue } from '../../src/plan/read/unmet-value.js';
import type { Ending, TokenReport } from '../../src/run/engine.js';
import type { Item } from './backend.js';
import { spellingOf, textOf } from './bytes.js';
import type { Decoding, TurnUpdate } from './decoding.js';
import { Likelihood } from './likelihood.js';
import { findBan } from './meaning/ban.js';
import { actOnMeaning, refuseLength } from './meaning/find-meaning.js';
import { asMention } from './meaning/mention.js';
import type { ChoiceCheck } from './meaning/second-opinion.js';
import { holdToUsersWords, takesUsersWords } from './meaning/users-words.js';
import type { Predictor } from './predictor.js';
import { NO_TOKEN, type Sampler } from './sampler.js';

interface TurnWriter {
  readonly prompt: readonly Item[];
  readonly predictor: Predictor;
  readonly sampler: Sampler;
  readonly decoding: Decoding;
  /** Tokens that the model's file says must never be sampled. */
  readonly suppressed: readonly number[];
  readonly checkChoice?: ChoiceCheck;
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
  // How many more of this value's tokens the model was sure of than not. Free text has open choices, and is still meant.
  let conviction = 0;
  const hasUsersWords = decoding.options.automaton.slots.some(takesUsersWords);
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
    const likelihood = isProse && !decoding.options.weighsProse ? undefined : new Likelihood(logits);
    // This comes first, since finding out what the model meant overwrites the logits.
    const { token, kind, chance } = pick(writer, logits, likelihood, isProse);
    // A shortlist has not settled it, and the next round gets all the logits.
    if (token === NO_TOKEN && predictor.ceiling !== undefined) continue;
    if (token === NO_TOKEN) throw whyNoToken(decoding);

    conviction = (decoding.isInScalar ? conviction : 0) + (likelihood?.isSure ? 1 : -1);
    const isHeeded = !isProse && likelihood && (likelihood.isSure || conviction > 0);
    const isWatched = !isProse && likelihood && (isHeeded || hasUsersWords);
    const found = isWatched && !decoding.allows(likelihood.best) && findBan(decoding, likelihood.best);
    if (found && 'slots' in found && found.slots.some(takesUsersWords)) {
      holdToUsersWords(decoding, found, likelihood);
      continue;
    }
    const ban = isHeeded && found;
    if (ban && 'wanted' in ban) {
      unmet = refuseLength(decoding, ban);
      break;
    }
    if (ban) {
      const outcome = await actOnMeaning(decoding, predictor, ban, likelihood, conviction > 1);
      if (outcome === 'aborted') return { finish: 'aborted' };
      if (typeof outcome === 'object') unmet = outcome;
      conviction = 0;
      if (outcome !== 'mask') continue;
    }
    const objection = isProse ? undefined : await writer.checkChoice?.(token, chance);
    if (objection === 'aborted') return { finish: 'aborted' };
    if (objection) {
      unmet = objection;
      break;
    }
    const mention = isProse ? asMention(decoding, writer.prompt, token) : undefined;
    for (const each of mention ?? []) if (!decoding.finish) decoding.accept(each, 'corrected');
    if (mention) continue;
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
  if (decoding.due !== undefined) return pickDue(decoding, decoding.due, likelihood);
  // The model's own pick is nearly always allowed, and checking one token is far quicker than making the mask.
  const { ceiling } = writer.predictor;
  const draw = 2 * decoding.tokens.length;
  const first =
    decoding.options.isGreedyInCalls && !isProse && likelihood?.isSure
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
