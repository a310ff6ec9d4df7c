import type { Automaton } from '../../src/mask/layout.js';
import { TokenMatcher } from '../../src/mask/matcher.js';
import { tokenBytes } from '../../src/mask/vocabulary.js';
import type { TokenReport } from '../../src/run/engine.js';
import type { Lexicon } from '../tokens/token-table.js';
import type { Tokenizer } from '../tokens/tokenizer.js';
import { type ForcingContext, forcedTokens } from './forcing.js';
import { TurnText } from './turn-text.js';

export interface DecodingOptions {
  readonly automaton: Automaton;
  /** Markers that end the turn as an end token does. */
  readonly stop: readonly string[];
  readonly maxTokens: number;
}

/** One sampled token, with the forced ones around it. */
export interface Step {
  readonly tokens: TokenReport[];
  /** What the tokens add to the turn's text. */
  readonly text: string;
}

/** One turn's output: what may come next, what must, and when it is over. */
export class Decoding {
  /** Every token so far, sampled or forced. */
  readonly tokens: number[] = [];
  readonly #lexicon: Lexicon;
  readonly #options: DecodingOptions;
  readonly #matcher: TokenMatcher;
  /** The same bits twice. Signed words are small integers to JavaScript more often, and so are quicker to test. */
  readonly #mask: Uint32Array;
  readonly #signedMask: Int32Array;
  readonly #forcing: ForcingContext | undefined;
  readonly #text: TurnText;
  /** The stop markers that are tokens. They may come wherever an end token may. */
  readonly #stopTokens: number[];
  #reports: TokenReport[] = [];
  #finish: 'end' | 'length' | undefined;

  constructor(lexicon: Lexicon, tokenizer: Tokenizer, options: DecodingOptions) {
    const { vocabulary, markers } = lexicon;
    const matcher = new TokenMatcher(options.automaton, vocabulary);
    this.#lexicon = lexicon;
    this.#options = options;
    this.#matcher = matcher;
    this.#mask = new Uint32Array(Math.ceil(vocabulary.size / 32));
    this.#signedMask = new Int32Array(this.#mask.buffer);
    this.#forcing = options.automaton.open ? undefined : { matcher, vocabulary, tokenizer, mask: () => this.mask() };
    this.#text = new TurnText(options.stop);
    this.#stopTokens = options.stop.flatMap((marker) => markers.get(marker) ?? []);
    this.#force();
  }

  /** Why the turn is over, once it is. */
  get finish(): 'end' | 'length' | undefined {
    return this.#finish;
  }

  /** Whether the next token is part of an answer or of reasoning, and not of a call or a value. */
  inProse(): boolean {
    return this.#options.automaton.open;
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

  /** Takes a sampled token, and then any that are forced after it. */
  accept(token: number, kind: 'free' | 'corrected'): void {
    this.#accept(token, kind);
    this.#force();
  }

  /** What is new since the last call. */
  takeStep(): Step {
    const tokens = this.#reports;
    this.#reports = [];
    return { tokens, text: this.#text.take(this.#finish !== undefined) };
  }

  #force(): void {
    if (!this.#forcing || this.#finish) return;
    for (const token of forcedTokens(this.#forcing)) {
      this.#accept(token, 'forced');
      if (this.#finish) return;
    }
    if (this.#matcher.mustEnd()) this.#accept(this.#lexicon.end[0], 'forced');
  }

  #accept(token: number, kind: TokenReport['kind']): void {
    const { vocabulary, end, unused } = this.#lexicon;
    if (!this.allows(token)) throw new Error(`The sampler picked token ${token}, which the mask had banned.`);
    const ends = end.includes(token) || (this.#stopTokens.includes(token) && this.#canEnd());
    if (!ends) this.#matcher.accept(token);
    this.tokens.push(token);
    this.#reports.push({ text: ends || unused.has(token) ? '' : this.#text.add(tokenBytes(vocabulary, token)), kind });
    if (ends || (this.#mayBeAtStop() && this.#text.cutAtStop())) this.#finish = 'end';
    else if (this.tokens.length >= this.#options.maxTokens) this.#finish = 'length';
  }

  /** A mask admits nothing after a real stop marker. Anywhere else, as in a string, its spelling is only text. */
  #mayBeAtStop(): boolean {
    return this.#canEnd() && (this.#options.automaton.open || this.#text.endsWithStop());
  }

  #canEnd(): boolean {
    return this.#matcher.allows(this.#lexicon.end[0]);
  }
}
