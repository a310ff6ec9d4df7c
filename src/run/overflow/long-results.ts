/**
 * Decides which results to shorten when a prompt has outgrown its room. Dropping old exchanges comes first, since a
 * result is what the model was about to use. So results are shortened only as far as it takes to keep the present
 * exchange and the one before it, which are called recent here. A finished turn of calls counts as a result.
 */
import type { Message } from '../../template/messages.js';
import { canShorten, emptied, longText, type ShortMessage, shortMessage } from './long-texts.js';
import { isResult, type TokenMeter, tokensOf } from './result-text.js';
import { fairShare } from './shorten-text.js';

/** Shortened results take this share of the free space. The rest lets later turns follow without another cut. */
const RESULTS_SHARE = 2 / 3;
/** Results that the model has not yet seen may take this share of that, whatever the earlier ones need. */
const UNSEEN_SHARE = 3 / 4;
/** A long result of an older exchange keeps this share of the free space. */
const OLD_RESULT_SHARE = 1 / 4;
const MOST_TRIES = 6;

interface ShorteningRequest extends TokenMeter {
  /** The history, with its results whole. */
  readonly messages: readonly Message[];
  /** The results that earlier prompts have shortened. */
  readonly shortened: Shortened;
  /** Where the prompt may start, in order. The last is the present exchange. */
  readonly starts: readonly number[];
  /** The tokens to keep free for the reply, in a prompt that takes at least `least`. */
  reserve(least: number): number;
  /** The reply keeps at least so many tokens, even where less would let a result stay whole. */
  readonly neededRoom: number;
  /** The tokens of the prompt that has these messages from `start` on. It is Infinity if that is far too many. */
  count(messages: readonly Message[], start: number): Promise<number>;
}

/** For a result of the history, what the prompt has in its place. */
export type Shortened = ReadonlyMap<Message, ShortMessage>;

export const asShown = (messages: readonly Message[], shortened: Shortened): readonly Message[] =>
  messages.map((message) => shortened.get(message)?.shown ?? message);

/** Gives the results as the prompt is to show them, and where the recent exchanges start. Undefined if none can help. */
export async function shortenResults(
  request: ShorteningRequest,
): Promise<{ shortened: Shortened; recent: number } | undefined> {
  const { messages, starts, count, engine } = request;
  const bareMessages = messages.map(emptied);
  const spaceBeside = (least: number) => engine.contextSize - least - request.reserve(least);
  let recent = starts[starts.length - 1];
  let bare = await count(bareMessages, recent);
  if (!(spaceBeside(bare) > 0)) return undefined;
  if (starts.length > 1) {
    // The exchange before the present one counts as recent only if its own words take little of the results' space.
    const withEarlier = await count(bareMessages, starts[starts.length - 2]);
    if (withEarlier - bare <= spaceBeside(bare) / 2) [recent, bare] = [starts[starts.length - 2], withEarlier];
  }

  const space = spaceBeside(bare);
  const shortened = new Map([...request.shortened].filter(([result]) => messages.includes(result)));
  const taken = async () => (await count(asShown(messages, shortened), recent)) - bare;
  // Results stay whole for as long as that leaves the reply half of its usual room.
  const tolerated = engine.contextSize - bare - Math.max(request.reserve(bare) / 2, request.neededRoom);
  const results = messages.slice(recent).filter(canShorten);
  // A template may add to a result, as by escaping it, so the whole prompt is counted again after each try.
  for (let budget = space * RESULTS_SHARE, tries = 0; (await taken()) > (tries ? space : tolerated); budget *= 2 / 3) {
    if (++tries > MOST_TRIES) return undefined;
    await shortenRecent(results, budget, shortened, request);
  }
  await shortenOld(messages.slice(starts[0], recent), space, shortened, request);
  return { shortened, recent };
}

/** Shares `budget` tokens out among the recent results, and shortens those that are over their share. */
async function shortenRecent(
  results: readonly Message[],
  budget: number,
  shortened: Map<Message, ShortMessage>,
  request: ShorteningRequest,
): Promise<void> {
  const { messages } = request;
  const sizes: number[] = [];
  for (const each of results) sizes.push(await tokensOf(longText(shortened.get(each)?.shown ?? each), request));
  const seenCount = results.length - (messages.length - 1 - messages.findLastIndex((each) => !isResult(each)));
  const [seen, unseen] = [sizes.slice(0, seenCount), sizes.slice(seenCount)];
  const sum = (list: number[]) => list.reduce((total, size) => total + size, 0);
  const forUnseen = Math.min(sum(unseen), Math.max(budget - sum(seen), budget * UNSEEN_SHARE));
  const [seenShare, unseenShare] = [fairShare(seen, budget - forUnseen), fairShare(unseen, forUnseen)];
  for (const [index, result] of results.entries()) {
    const share = index < seenCount ? seenShare : unseenShare;
    if (sizes[index] > share) await shortenTo(share, result, shortened, request);
  }
}

/**
 * Shortens the older results that could never fit. A restored history has them whole again, and the cut would otherwise
 * have to drop such a result, and with it all that went before.
 */
async function shortenOld(
  messages: readonly Message[],
  space: number,
  shortened: Map<Message, ShortMessage>,
  meter: TokenMeter,
): Promise<void> {
  const long = messages.filter((result) => longText(result).length > space);
  // With more than these, the earlier ones are dropped anyway.
  for (const result of long.slice(-1 / OLD_RESULT_SHARE)) {
    if (shortened.has(result) || (await tokensOf(longText(result), meter)) <= space) continue;
    await shortenTo(space * OLD_RESULT_SHARE, result, shortened, meter);
  }
}

/** Shortens one result to about so many tokens. */
async function shortenTo(tokens: number, result: Message, shortened: Map<Message, ShortMessage>, meter: TokenMeter) {
  const whole = longText(result);
  let short = shortMessage(result, Math.floor((whole.length * tokens) / (await tokensOf(whole, meter))));
  // The part that is kept may be denser in tokens than the whole.
  const text = longText(short.shown);
  const size = await tokensOf(text, meter);
  if (size > tokens) short = shortMessage(result, Math.floor((Math.min(short.length, text.length) * tokens) / size));
  if (longText(short.shown).length < whole.length) shortened.set(result, short);
}
