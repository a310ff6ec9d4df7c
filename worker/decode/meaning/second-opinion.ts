/**
 * With a list of titles in its prompt, a small model often copies one from habit. Asked about the cake, Granite 350M
 * starts on `Read Dune` nine times in ten. No token is banned, so the mask cannot show the slip.
 *
 * The same model can, once the list is out of its sight, and title-scores.ts turns that into one score for each title.
 * The engine never picks by it. A choice that another title, or none at all, clearly beats goes back to the model.
 */
import type { Scalar } from '../../../src/mask/layout.js';
import { SLOT_BITS } from '../../../src/mask/matcher/engine-matcher.js';
import type { ShouldStop } from '../backend.js';
import { bytesOf, spellingOf, textOf } from '../bytes.js';
import type { Decoding } from '../decoding.js';
import { shareIn, trigramsOf } from '../drafts/trigrams.js';
import type { LastMessage } from '../last-message.js';
import type { Review } from '../write-turn.js';
import { withoutOrnament } from './plain-match.js';
import { refuse } from './refuse.js';
import { spell } from './spelling.js';
import { MOST_TOKENS, type TitleScores, wordsOf } from './title-scores.js';

/** The score of the reading that the message points to none of the titles. */
const NO_TITLE = 2;
/** Scores that are closer than this are a tie, and a tie leaves the model its choice. */
const LEAD = 2;
/** A choice is worth the check only if the model's own chance for it is neither noise nor certain. */
const CHECKED = { from: 0.01, to: 0.995 };
/** Of a longer list, the titles that have most letters in common with the message are scored. */
const MOST_TITLES = 32;

/** Breaks the turn off at a token that ends a title which was not asked for. */
export function secondOpinion(
  scorer: TitleScores,
  decoding: Decoding,
  message: LastMessage,
  shouldStop: ShouldStop,
): Review {
  const { tokenizer, lexicon } = decoding;
  return async ({ token, chance }) => {
    const choice = choiceEndedBy(decoding, token, chance);
    if (!choice) return 'stands';
    const { title, before } = choice;
    const titles = [title, ...rivalsOf(title, choice.titles, message)];
    const scores = await scorer.of({ tokenizer, lexicon, message, before, titles }, shouldStop);
    if (!scores) return { finish: 'aborted' };

    const best = Math.max(...scores, NO_TITLE);
    if (best - scores[0] < LEAD) return 'stands';
    // A small model takes what it is offered, so a rival must beat the absence of any.
    const closest = titles.filter((_, index) => scores[index] > Math.max(best - LEAD, NO_TITLE));
    // The title may have been named before what was scored, as when the user now says only "cancel it".
    const mayBeEarlier =
      message.tokens.length > MOST_TOKENS.message || message.history.includes(bytesOf(withoutOrnament(title)));
    if (closest.length === 0 && mayBeEarlier) return 'stands';
    return refuse(decoding, choice.rest, { kind: 'unasked', value: title, closest });
  };
}

function rivalsOf(title: string, titles: readonly string[], message: LastMessage): string[] {
  const said = new Set(trigramsOf(textOf(message.bytes)));
  return titles
    .flatMap((other) => (other === title ? [] : { other, share: shareIn(said, other) }))
    .sort((a, b) => b.share - a.share)
    .slice(0, MOST_TITLES)
    .map(({ other }) => other);
}

/** The title that `token` would end, with the turn's bytes before it and those of it that are still to be written. */
function choiceEndedBy(decoding: Decoding, token: number, tokenChance: number) {
  const chance = decoding.heldChance * tokenChance;
  if (chance < CHECKED.from || chance >= CHECKED.to) return undefined;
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
  return title && { title, titles, before, rest: spell(title, quotes, false).slice(written.length - start) };
}

const isText = (value: Scalar): value is string => typeof value === 'string';

/** Most have several words. From codes or single words, such as units, a model rightly picks one that nobody named. */
function areTitles(values: readonly string[]): boolean {
  const isTitle = (value: string): boolean => !/^[\w/.:+-]*$/.test(value) && wordsOf(value).length > 1;
  const sample = values.slice(0, MOST_TITLES);
  return values.length > 1 && 2 * sample.filter(isTitle).length > sample.length;
}
