import type { Automaton } from '../../src/mask/layout.js';
import { EngineMatcher } from '../../src/mask/matcher/engine-matcher.js';
import { tokenBytes } from '../../src/mask/vocabulary/vocabulary.js';
import type { TokenReport } from '../../src/run/engine.js';
import type { Lexicon } from '../tokens/token-table.js';
import type { Tokenizer } from '../tokens/tokenizer.js';
import { type Bytes, spellingOf, toArray } from './bytes.js';
import { type ForcingContext, forcedTokens } from './forcing.js';
import { sharedLength } from './items.js';
import { TurnText } from './turn-text.js';

/** Where a turn must not run ahead of its model. `written` is the turn so far, and `matcher` has followed it. */
export interface Caution {
  /** Whether the model is asked before a token that leaves no choice. `after` has followed that token too. */
  mustAsk(written: Bytes, matcher: EngineMatcher, after: EngineMatcher): boolean;
  /** Whether the last tokens are held back, so that `rewrite` can still replace them. */
  mayBeRewritten(written: Bytes, matcher: EngineMatcher): boolean;
}

interface DecodingOptions {
  readonly automaton: Automaton;
  /** Markers that end the turn as an end token does. */
  readonly stop: readonly string[];
  readonly maxTokens: number;
  readonly caution: Caution;
}

/** What is new in a turn, and final. */
export interface TurnUpdate {
  readonly tokens: TokenReport[];
  /** How likely the model found each of the tokens. */
  readonly chances: number[];
  /** What the tokens add to the turn's text. */
  readonly text: string;
}

/**
 * One turn's output: what may come next, what must, and when it is over. This is where the mask is applied, by a matcher
 * that follows the turn's tokens. The loop that picks them is in write-turn.ts, and every reason to hold one back or to
 * replace it is in meaning/.
 */
export class Decoding {
  readonly lexicon: Lexicon;
  readonly tokenizer: Tokenizer;
  readonly options: DecodingOptions;
  /** Every token so far, sampled or forced. */
  readonly tokens: number[] = [];
  /** Those tokens' spellings. */
  written: Bytes = '';
  /** The token that must come next, where the model is asked first whether it means something else. */
  due: number | undefined;
  readonly #matcher: EngineMatcher;
  readonly #trial: EngineMatcher;
  /** A matcher that has followed only the first `count` tokens. */
  #earlier: { matcher: EngineMatcher; count: number } | undefined;
  /** The same bits twice. Signed words are small integers to JavaScript more often, and so are quicker to test. */
  readonly #mask: Uint32Array;
  readonly #signedMask: Int32Array;
  readonly #forcing: ForcingContext | undefined;
  readonly #text: TurnText;
  /** The stop markers that are tokens. They may come wherever an end token may. */
  readonly #stopTokens: number[];
  /** The last few of `tokens`, which can still be taken back. */
  #held: { kind: TokenReport['kind']; chance: number; ends: boolean }[] = [];
  #update: Omit<TurnUpdate, 'text'> = { tokens: [], chances: [] };
  #finish: 'end' | 'length' | undefined;

  constructor(lexicon: Lexicon, tokenizer: Tokenizer, options: DecodingOptions) {
    const { vocabulary, markers } = lexicon;
    const { automaton, stop } = options;
    const matcher = new EngineMatcher(automaton, vocabulary);
    this.lexicon = lexicon;
    this.tokenizer = tokenizer;
    this.options = options;
    this.#matcher = matcher;
    this.#trial = new EngineMatcher(automaton, vocabulary);
    this.#mask = new Uint32Array(Math.ceil(vocabulary.size / 32));
    this.#signedMask = new Int32Array(this.#mask.buffer);
    this.#forcing = automaton.open ? undefined : { matcher, vocabulary, tokenizer, mask: () => this.mask() };
    this.#text = new TurnText(stop);
    this.#stopTokens = stop.flatMap((marker) => markers.get(marker) ?? []);
    this.#force();
  }

  /** Why the turn is over, once it is. */
  get finish(): 'end' | 'length' | undefined {
    return this.#finish;
  }

  /** How many more tokens the turn may take. */
  get room(): number {
    return this.options.maxTokens - this.tokens.length;
  }

  /** How many tokens were passed on, and so cannot be taken back. */
  get finalCount(): number {
    return this.tokens.length - this.#held.length;
  }

  /** How likely the model found the tokens that are held back. */
  get heldChance(): number {
    return this.#held.reduce((product, { chance }) => product * chance, 1);
  }

  /** Whether the last byte was part of a name, a key or a value. */
  get isInScalar(): boolean {
    return this.#matcher.openKinds !== 0;
  }

  /** Whether the next token is part of an answer or of reasoning, and not of a call or a value. */
  inProse(): boolean {
    return this.#matcher.inProse();
  }

  allows(token: number): boolean {
    return this.#matcher.allows(token) || (this.#stopTokens.includes(token) && this.#canEnd());
  }

  /** A bit for each allowed token. It is good until the next call. */
  mask(): Int32Array {
    const mask = this.#mask;
    this.#matcher.fillMask(mask);
    if (this.#stopTokens.length > 0 && this.#canEnd()) {
      for (let index = 0; index < this.#stopTokens.length; index++) {
        const token = this.#stopTokens[index];
        mask[token >>> 5] |= 1 << (token & 31);
      }
    }
    return this.#signedMask;
  }

  /** A matcher to try text out on, as it stood after `count` tokens. It is good until the next call of any method. */
  trial(count = this.tokens.length): EngineMatcher {
    return this.#trial.copyFrom(count === this.tokens.length ? this.#matcher : this.#matcherAfter(count));
  }

  /** Takes a token, and then any that are forced after it. */
  accept(token: number, kind: TokenReport['kind'], chance = 1): void {
    this.#accept(token, kind, chance);
    this.#force();
  }

  /** Puts `wanted` in the place of all after the first `kept`. The first that differs inherits the chances of those that go. */
  rewrite(kept: number, wanted: readonly number[], chance: number): void {
    const same = sharedLength(this.tokens.slice(kept), wanted.slice(0, -1));
    const [count, tokens] = [kept + same, wanted.slice(same)];
    const dropped = this.#held.splice(count - this.finalCount);
    this.tokens.length = count;
    this.written = this.tokens.map((token) => spellingOf(this.lexicon.vocabulary, token)).join('');
    this.#matcher.copyFrom(this.#matcherAfter(count));
    this.#accept(
      tokens[0],
      'corrected',
      dropped.reduce((product, each) => product * each.chance, chance),
    );
    for (const token of tokens.slice(1)) if (!this.#finish) this.#accept(token, 'forced', 1);
    this.#force();
  }

  /** Ends the turn on bytes that the mask does not allow, so that a reader can say where the turn went wrong. */
  breakOff(bytes: Bytes): void {
    this.#release();
    this.#text.add(toArray(bytes));
    this.#finish = 'end';
  }

  /** What is new since the last call. */
  takeUpdate(): TurnUpdate {
    const update = this.#update;
    this.#update = { tokens: [], chances: [] };
    return { ...update, text: this.#text.take(this.#finish !== undefined) };
  }

  #matcherAfter(count: number): EngineMatcher {
    this.#earlier ??= { matcher: new EngineMatcher(this.options.automaton, this.lexicon.vocabulary), count: 0 };
    const earlier = this.#earlier;
    if (earlier.count > count) {
      earlier.matcher.reset();
      earlier.count = 0;
    }
    while (earlier.count < count) earlier.matcher.accept(this.tokens[earlier.count++]);
    return earlier.matcher;
  }

  #force(): void {
    this.due = undefined;
    if (!this.#forcing || this.#finish) return;
    for (const token of forcedTokens(this.#forcing)) if (!this.#acceptUnasked(token)) return;
    if (this.#matcher.mustEnd()) this.#acceptUnasked(this.lexicon.end[0]);
  }

  /** Returns whether forcing may go on. */
  #acceptUnasked(token: number): boolean {
    const trial = this.trial();
    trial.accept(token);
    if (this.options.caution.mustAsk(this.written, this.#matcher, trial)) this.due = token;
    else this.#accept(token, 'forced', 1);
    return this.due === undefined && !this.#finish;
  }

  #accept(token: number, kind: TokenReport['kind'], chance: number): void {
    const { vocabulary, end } = this.lexicon;
    if (!this.allows(token)) throw new Error(`The sampler picked token ${token}, which the mask had banned.`);
    const ends = end.includes(token) || (this.#stopTokens.includes(token) && this.#canEnd());
    if (!ends) this.#matcher.accept(token);
    this.tokens.push(token);
    this.written += spellingOf(vocabulary, token);
    this.#held.push({ kind, chance, ends });
    const isHeld = !ends && this.room > 0 && this.options.caution.mayBeRewritten(this.written, this.#matcher);
    if (!isHeld || this.#canEnd()) this.#release();
    if (ends || (this.#mayBeAtStop() && this.#text.cutAtStop())) this.#finish = 'end';
    else if (this.room <= 0) this.#finish = 'length';
  }

  #release(): void {
    const { vocabulary, unused } = this.lexicon;
    const first = this.finalCount;
    for (const [index, { kind, chance, ends }] of this.#held.entries()) {
      const token = this.tokens[first + index];
      const text = ends || unused.has(token) ? '' : this.#text.add(tokenBytes(vocabulary, token));
      this.#update.tokens.push({ text, kind });
      this.#update.chances.push(chance);
    }
    this.#held = [];
  }

  /** A mask admits nothing after a real stop marker. Anywhere else, as in a string, its spelling is only text. */
  #mayBeAtStop(): boolean {
    return this.#canEnd() && (this.options.automaton.open || this.#text.endsWithStop());
  }

  #canEnd(): boolean {
    return this.#matcher.allows(this.lexicon.end[0]);
  }
}
