/**
 * With a list of titles in its prompt, a small model often copies one from habit. Asked about the cake, Granite 350M
 * starts on `Read Dune` nine times in ten. No token is banned, so the mask cannot show the slip.
 *
 * The same model can, once the list is out of its sight. In a small context of its own it reads only the user's message
 * and the call so far, and then the call with no message. A title's *lift* is how much likelier the message makes it as
 * a whole, as a natural logarithm. The engine never picks by it: a choice with too little goes back to the model.
 */
import type { Scalar } from '../../../src/mask/layout.js';
import type { UnmetValue } from '../../../src/plan/read/unmet-value.js';
import { memoise } from '../../../src/schema/memo.js';
import type { Backend, ShouldStop } from '../backend.js';
import { type Bytes, bytesOf, spellingOf, textOf } from '../bytes.js';
import { Sequence } from '../cache/sequence.js';
import type { Decoding } from '../decoding.js';
import { shareIn, trigramsOf } from '../drafts/trigrams.js';
import type { LastMessage } from '../last-message.js';
import { Predictor } from '../predictor.js';
import { chanceOfWhole } from './likeliest.js';
import { withoutOrnament } from './plain-match.js';
import { spell } from './spelling.js';

/** A choice is not checked if the model is all but certain of it, or so unsure that it is noise. */
const CHECKED_CHANCES = { from: 0.01, to: 0.995 };
/**
 * A title with `named` lift was said in so many words. Otherwise a choice stands if its lead on all others and the
 * model's own log-odds for it come to `stands`. Another title is suggested if its lift and its lead both reach `pointed`.
 */
const LIFT = { named: 12, stands: 4, pointed: 3 };
/** Tokens of the message, of the call before the title, and of a title. Then how many other titles are weighed. */
const MOST = { message: 96, call: 24, title: 16, rivals: 8 };
const CONTEXT_SIZE = 256;

/** Checks the token that is about to be accepted, and breaks the turn off if it ends a title that was not asked for. */
export type ChoiceCheck = (token: number, chance: number) => Promise<UnmetValue | 'aborted' | undefined>;

export class SecondOpinion {
  readonly #openContext: (size: number) => Promise<Backend>;
  #sequence: Sequence | undefined;
  /** How likely titles are with no message, which holds from one request to the next. */
  readonly #unprompted = memoise<{ chance?: number }>(512);

  constructor(openContext: (size: number) => Promise<Backend>) {
    this.#openContext = openContext;
  }

  checkFor(decoding: Decoding, message: LastMessage, shouldStop: ShouldStop): ChoiceCheck {
    return async (token, chance) => {
      const choice = choiceEndedBy(decoding, token, chance);
      if (!choice) return undefined;
      const { title, titles, before } = choice;
      const liftsOf = await this.#weigher(decoding, message, before, shouldStop);
      const [own] = (await liftsOf([title])) ?? [];
      if (own === undefined) return 'aborted';
      if (own >= LIFT.named) return undefined;

      const said = new Set(trigramsOf(textOf(message.bytes)));
      const others = titles.filter((other) => other !== title);
      const rivals = others.sort((a, b) => shareIn(said, b) - shareIn(said, a)).slice(0, MOST.rivals);
      const lifts = await liftsOf(rivals);
      if (!lifts) return 'aborted';
      const [first, second = -Infinity] = lifts.toSorted((a, b) => b - a);
      if (own - first + Math.log(choice.chance / (1 - choice.chance)) >= LIFT.stands) return undefined;
      const isPointedTo = first - Math.max(second, own, 0) >= LIFT.pointed;
      // The title may have been named before what was weighed, as when the user now says only "cancel it".
      const mayBeEarlier =
        message.tokens.length > MOST.message || message.history.includes(bytesOf(withoutOrnament(title)));
      if (!isPointedTo && mayBeEarlier) return undefined;
      decoding.breakOff(choice.rest);
      return { kind: 'unasked', value: title, closest: isPointedTo ? [rivals[lifts.indexOf(first)]] : [] };
    };
  }

  /** Gives a function for the lifts of titles that follow `before`. That gives undefined after an abort. */
  async #weigher({ tokenizer, lexicon }: Decoding, message: LastMessage, before: Bytes, shouldStop: ShouldStop) {
    this.#sequence ??= new Sequence(await this.#openContext(CONTEXT_SIZE));
    const predictor = new Predictor(this.#sequence, [], [], shouldStop);
    const start = lexicon.bos === undefined ? [] : [lexicon.bos];
    const call = tokenizer.continuation(textOf(before), true).slice(-MOST.call);
    const asked = [...start, ...message.tokens.slice(-MOST.message), ...call];
    const unasked = [...start, ...message.frame, ...call];

    return async (titles: readonly string[]): Promise<number[] | undefined> => {
      const spelt = titles.map((title) => tokenizer.literal(withoutOrnament(title)).slice(0, MOST.title));
      const lifts: number[] = [];
      for (const tokens of spelt) {
        const known = this.#unprompted(`${unasked} ${tokens}`, () => ({}));
        known.chance ??= await chanceOfWhole(predictor, [...unasked, ...tokens], unasked.length);
        if (known.chance === undefined) return undefined;
        lifts.push(-Math.log(known.chance));
      }
      for (const [index, tokens] of spelt.entries()) {
        const chance = await chanceOfWhole(predictor, [...asked, ...tokens], asked.length);
        if (chance === undefined) return undefined;
        lifts[index] += Math.log(chance);
      }
      return lifts;
    };
  }
}

/** The title that `token` would end, with the turn's bytes before it and those of it that are still to be written. */
function choiceEndedBy(decoding: Decoding, token: number, tokenChance: number) {
  const chance = (decoding.choiceChance ?? 0) * tokenChance;
  if (chance < CHECKED_CHANCES.from || chance >= CHECKED_CHANCES.to) return undefined;
  const { written, lexicon } = decoding;
  const matcher = decoding.trial();
  const start = written.length - matcher.openLength;
  const slots = matcher.slots();
  matcher.accept(token);
  if (matcher.sinceValue === 0 || slots.some(({ hasCandidates }) => hasCandidates)) return undefined;

  const titles = [...new Set(slots.flatMap(({ listed }) => listed))].filter(isText);
  const bytes = written.slice(start) + spellingOf(lexicon.vocabulary, token);
  const quotes = slots[0].quotes.find(({ open }) => bytes.startsWith(bytesOf(open)));
  if (!quotes || !areTitles(titles)) return undefined;
  const [title] = titles.filter((each) => bytes.startsWith(spell(each, quotes))).sort((a, b) => b.length - a.length);
  const before = written.slice(0, start) + bytesOf(quotes.open);
  return title && { title, titles, chance, before, rest: spell(title, quotes, false).slice(written.length - start) };
}

const isText = (value: Scalar): value is string => typeof value === 'string';

/** Most have several words. From codes or single words, such as units, a model rightly picks one that nobody named. */
function areTitles(values: readonly string[]): boolean {
  const words = new Intl.Segmenter(undefined, { granularity: 'word' });
  const isTitle = (value: string): boolean =>
    !/^[\w/.:+-]*$/.test(value) && [...words.segment(value)].filter(({ isWordLike }) => isWordLike).length > 1;
  const sample = values.slice(0, 32);
  return values.length > 1 && 2 * sample.filter(isTitle).length > sample.length;
}
