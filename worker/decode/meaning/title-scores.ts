/**
 * How much a message points to each of some titles, by a model that has no list in sight. In a small context of its own,
 * it reads only the message and the call so far. People leave out a title's first words, so a title is tried from each
 * of its words on, and gets the best of those scores:
 *
 *     ln(the chance of that word) + ½ ln(how many times likelier the message makes all from that word on)
 *
 * Neither part will do alone. "Play Deep House" starts the model on `Deep Focus`, and makes the whole no likelier.
 * "Almond milk" makes `Oat milk` likelier, and the model would never start on it.
 */
import { memoise } from '../../../src/schema/memo.js';
import type { Backend, ShouldStop } from '../backend.js';
import { type Bytes, textOf } from '../bytes.js';
import { Sequence } from '../cache/sequence.js';
import type { Decoding } from '../decoding.js';
import type { LastMessage } from '../last-message.js';
import { Likelihood } from '../likelihood.js';
import { Predictor } from '../predictor.js';
import { chanceOfWhole } from './likeliest.js';
import { withoutOrnament } from './plain-match.js';

/** The most that is read of the message, of the call before the title, and of a title. */
export const MOST_TOKENS = { message: 96, call: 24, title: 16 };
const CONTEXT_SIZE = 256;
/** Each try takes a pass, so only the likeliest starts get one: so many of the first title's, and of any others as likely. */
const MOST_TRIES = { first: 2, others: 3 };

const WORDS = new Intl.Segmenter(undefined, { granularity: 'word' });

export const wordsOf = (text: string): Intl.SegmentData[] =>
  [...WORDS.segment(text)].filter(({ isWordLike }) => isWordLike);

/** The titles, and what the turn has before the one that it names. */
interface Question extends Pick<Decoding, 'tokenizer' | 'lexicon'> {
  readonly message: LastMessage;
  readonly before: Bytes;
  readonly titles: readonly string[];
}

export class TitleScores {
  readonly #openContext: (size: number) => Promise<Backend>;
  #sequence: Sequence | undefined;
  /** How likely words are with no message, which holds from one request to the next. */
  readonly #unprompted = memoise<{ chance?: number }>(512);

  constructor(openContext: (size: number) => Promise<Backend>) {
    this.#openContext = openContext;
  }

  /** A score for each title, which is minus infinity if it got no try. Gives undefined after an abort. */
  async of({ tokenizer, lexicon, message, before, titles }: Question, shouldStop: ShouldStop) {
    this.#sequence ??= new Sequence(await this.#openContext(CONTEXT_SIZE));
    const predictor = new Predictor(this.#sequence, [], [], shouldStop);
    const chanceAfter = (prompt: number[], tokens: number[]) =>
      chanceOfWhole(predictor, [...prompt, ...tokens], prompt.length);
    const tokensOf = (text: string): number[] => tokenizer.literal(text).slice(0, MOST_TOKENS.title);
    const bos = lexicon.bos === undefined ? [] : [lexicon.bos];
    const call = tokenizer.continuation(textOf(before), true).slice(-MOST_TOKENS.call);
    const asked = [...bos, ...message.tokens.slice(-MOST_TOKENS.message), ...call];
    const unasked = [...bos, ...message.frame, ...call];

    const logits = await predictor.after(asked);
    if (!logits) return undefined;
    const first = new Likelihood(logits);
    const starts = titles
      .flatMap((title, index) =>
        startsOf(title).map(({ word, rest }) => {
          const tokens = tokensOf(word);
          return { index, word: tokens, rest, chance: first.of(tokens[0]) };
        }),
      )
      .sort((a, b) => b.chance - a.chance);
    const own = starts.filter(({ index }) => index === 0).slice(0, MOST_TRIES.first);
    const rivals = starts.filter(({ index, chance }) => index > 0 && chance >= (own.at(-1)?.chance ?? 0));
    const tries = [...own, ...rivals.slice(0, MOST_TRIES.others)].map((start) => ({
      ...start,
      tokens: tokensOf(start.rest),
      score: 0,
    }));

    // The message is read once, so all that follows it comes before any try without it.
    for (const each of tries) {
      const [whole, word] = [await chanceAfter(asked, each.tokens), await chanceAfter(asked, each.word)];
      if (whole === undefined || word === undefined) return undefined;
      each.score = Math.log(word) + Math.log(whole) / 2;
    }
    const scores = titles.map(() => -Infinity);
    for (const { index, tokens, score } of tries) {
      const known = this.#unprompted(`${unasked} ${tokens}`, () => ({}));
      known.chance ??= await chanceAfter(unasked, tokens);
      if (known.chance === undefined) return undefined;
      scores[index] = Math.max(scores[index], score - Math.log(known.chance) / 2);
    }
    return scores;
  }
}

/** Each word of a title in each of its usual cases, and the title from that word on. */
function startsOf(title: string): { word: string; rest: string }[] {
  const plain = withoutOrnament(title);
  return wordsOf(plain).flatMap(({ segment, index }) =>
    Array.from(new Set([segment, segment.toLowerCase(), segment[0].toUpperCase() + segment.slice(1)]), (word) => ({
      word,
      rest: word + plain.slice(index + segment.length),
    })),
  );
}
