/**
 * With a list of titles in its prompt, a small model often copies one from habit. Asked about the cake, Granite 350M
 * starts on `Read Dune` nine times in ten. No token is banned, so the mask cannot show the slip.
 *
 * The same model can, once the list is out of its sight. In a small context of its own it reads only the user's message
 * and the call so far. That shows which titles it would start on, by any of their words. It also gives a title's *lift*:
 * how much likelier the title is as a whole than with no message, as a natural logarithm. The engine never picks by
 * these. A choice that they do not bear out goes back to the model.
 */
import type { Scalar } from '../../../src/mask/layout.js';
import { SLOT_BITS } from '../../../src/mask/matcher/engine-matcher.js';
import { memoise } from '../../../src/schema/memo.js';
import type { Backend, ShouldStop } from '../backend.js';
import { type Bytes, bytesOf, spellingOf, textOf } from '../bytes.js';
import { Sequence } from '../cache/sequence.js';
import type { Decoding } from '../decoding.js';
import { shareIn, trigramsOf } from '../drafts/trigrams.js';
import type { LastMessage } from '../last-message.js';
import { Likelihood } from '../likelihood.js';
import { Predictor } from '../predictor.js';
import type { Review } from '../write-turn.js';
import { chanceOfWhole } from './likeliest.js';
import { withoutOrnament } from './plain-match.js';
import { refuse } from './refuse.js';
import { spell } from './spelling.js';

/**
 * The model's own chance for its choice. Below `noise` and from `certain` on, it is not checked. From `confident` on, it
 * may be a title that the user only described.
 */
const CHANCE = { noise: 0.01, confident: 0.9, certain: 0.995 };
/** The model would start on a word that has this chance. */
const STARTS = 0.05;
/** A title with `named` lift was said in full. Less than `clear` is no lift, and no lead on another title. */
const LIFT = { named: 12, clear: 3 };
/** Tokens of the message, of the call before the title, and of a title. Then the other titles to look at, and to weigh. */
const MOST = { message: 96, call: 24, title: 16, others: 32, rivals: 4 };
const CONTEXT_SIZE = 256;

const WORDS = new Intl.Segmenter(undefined, { granularity: 'word' });
const wordsOf = (text: string): string[] =>
  [...WORDS.segment(text)].flatMap(({ segment, isWordLike }) => (isWordLike ? segment : []));

interface Weighed {
  readonly title: string;
  readonly lift: number;
  /** Whether the message points to it. A start on its first word is not enough: `Deep` may go on to `House`. */
  readonly isMeant: boolean;
}

export class SecondOpinion {
  readonly #openContext: (size: number) => Promise<Backend>;
  #sequence: Sequence | undefined;
  /** How likely titles are with no message, which holds from one request to the next. */
  readonly #unprompted = memoise<{ chance?: number }>(512);

  constructor(openContext: (size: number) => Promise<Backend>) {
    this.#openContext = openContext;
  }

  /** Breaks the turn off at a token that ends a title which was not asked for. */
  checkFor(decoding: Decoding, message: LastMessage, shouldStop: ShouldStop): Review {
    return async ({ token, chance }) => {
      const choice = choiceEndedBy(decoding, token, chance);
      if (!choice) return 'stands';
      const { title, titles, before } = choice;
      const said = new Set(trigramsOf(textOf(message.bytes)));
      const others = titles
        .flatMap((other) => (other === title ? [] : { other, share: shareIn(said, other) }))
        .sort((a, b) => b.share - a.share)
        .slice(0, MOST.others)
        .map(({ other }) => other);
      const weighed = await this.#weigh(decoding, message, before, [title, ...others], shouldStop);
      if (!weighed) return { finish: 'aborted' };

      const [own, ...rivals] = weighed;
      if (own.lift >= LIFT.named) return 'stands';
      const better = rivals.filter(({ isMeant, lift }) => isMeant && (!own.isMeant || lift - own.lift >= LIFT.clear));
      // The title may have been named before what was weighed, as when the user now says only "cancel it".
      const mayBeEarlier =
        message.tokens.length > MOST.message || message.history.includes(bytesOf(withoutOrnament(title)));
      const isDescribed = choice.chance >= CHANCE.confident && own.lift >= LIFT.clear;
      if (better.length === 0 && (own.isMeant || isDescribed || mayBeEarlier)) return 'stands';
      const best = Math.max(...better.map(({ lift }) => lift));
      const closest = better.filter(({ lift }) => best - lift < LIFT.clear).map((rival) => rival.title);
      return refuse(decoding, choice.rest, { kind: 'unasked', value: title, closest });
    };
  }

  /** Weighs the first title, and then any others that the model would start on. Gives undefined after an abort. */
  async #weigh(
    { tokenizer, lexicon }: Decoding,
    message: LastMessage,
    before: Bytes,
    titles: readonly string[],
    shouldStop: ShouldStop,
  ): Promise<Weighed[] | undefined> {
    this.#sequence ??= new Sequence(await this.#openContext(CONTEXT_SIZE));
    const predictor = new Predictor(this.#sequence, [], [], shouldStop);
    const bos = lexicon.bos === undefined ? [] : [lexicon.bos];
    const call = tokenizer.continuation(textOf(before), true).slice(-MOST.call);
    const asked = [...bos, ...message.tokens.slice(-MOST.message), ...call];
    const unasked = [...bos, ...message.frame, ...call];
    const tokensOf = (title: string): number[] => tokenizer.literal(withoutOrnament(title)).slice(0, MOST.title);

    const logits = await predictor.after(asked, tokensOf(titles[0]).slice(0, -1));
    if (!logits) return undefined;
    const first = new Likelihood(logits);
    const spellingsOf = (word: string): number[][] =>
      [...new Set([word, word.toLowerCase(), word[0].toUpperCase() + word.slice(1)])]
        .map((spelling) => tokenizer.literal(spelling).slice(0, MOST.title))
        .filter(([token]) => first.of(token) >= STARTS);
    const begun = titles
      .map((title) => ({ title, words: wordsOf(title).map(spellingsOf) }))
      .filter(({ words }, index) => index === 0 || words.flat().length > 0)
      .slice(0, 1 + MOST.rivals)
      .map((each) => ({ ...each, tokens: tokensOf(each.title), starts: [] as boolean[], lift: 0 }));

    // A word's first token may be a mere letter, so the rest of the word must be likely too.
    for (const { words, starts } of begun) {
      for (const [index, spellings] of words.entries()) {
        for (const tokens of spellings) {
          const chance = await chanceOfWhole(predictor, [...asked, ...tokens], asked.length + 1, STARTS);
          if (chance === undefined) return undefined;
          starts[index] ||= chance > STARTS;
        }
      }
    }
    for (const each of begun) {
      const chance = await chanceOfWhole(predictor, [...asked, ...each.tokens], asked.length);
      if (chance === undefined) return undefined;
      each.lift = Math.log(chance);
    }
    for (const each of begun) {
      const known = this.#unprompted(`${unasked} ${each.tokens}`, () => ({}));
      known.chance ??= await chanceOfWhole(predictor, [...unasked, ...each.tokens], unasked.length);
      if (known.chance === undefined) return undefined;
      each.lift -= Math.log(known.chance);
    }
    return begun.map(({ title, lift, words, starts }) => ({
      title,
      lift,
      isMeant: starts.includes(true, 1) || (starts[0] === true && (words.length === 1 || lift >= LIFT.clear)),
    }));
  }
}

/** The title that `token` would end, with the turn's bytes before it and those of it that are still to be written. */
function choiceEndedBy(decoding: Decoding, token: number, tokenChance: number) {
  const chance = decoding.heldChance * tokenChance;
  if (chance < CHANCE.noise || chance >= CHANCE.certain) return undefined;
  const { written, lexicon } = decoding;
  const matcher = decoding.trial();
  if (matcher.openKinds !== SLOT_BITS.listed) return undefined;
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
  const isTitle = (value: string): boolean => !/^[\w/.:+-]*$/.test(value) && wordsOf(value).length > 1;
  const sample = values.slice(0, MOST.others);
  return values.length > 1 && 2 * sample.filter(isTitle).length > sample.length;
}
