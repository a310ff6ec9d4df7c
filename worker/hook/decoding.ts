import { TokenMatcher } from '../../src/mask/matcher.js';
import { tokenBytes } from '../../src/mask/vocabulary.js';
import type { TokenReport } from '../../src/run/engine.js';
import type { TokenFilter } from './candidates.js';
import { type ForcingContext, forcedTokens } from './forcing.js';
import type { DecodingOptions, Lexicon, Step } from './protocol.js';
import type { Tokenizer } from './tokenizer.js';
import { TurnText } from './turn-text.js';

/** One turn's output: what may come next, what must, and when it is over. */
export class Decoding implements TokenFilter {
  /** Every token so far, sampled or forced. A request that resumes the turn has them after its prompt. */
  readonly tokens: number[] = [];
  readonly #lexicon: Lexicon;
  readonly #options: DecodingOptions;
  readonly #matcher: TokenMatcher;
  readonly #mask: Uint32Array;
  readonly #forcing: ForcingContext | undefined;
  readonly #text: TurnText;
  /** The stop markers that are tokens. They may come wherever an end token may. */
  readonly #stopTokens: number[];
  #reports: TokenReport[] = [];
  #finish: 'end' | 'length' | undefined;

  /** `mask` is scratch space, with a bit for each token. */
  constructor(lexicon: Lexicon, tokenizer: Tokenizer, mask: Uint32Array, options: DecodingOptions) {
    const { vocabulary, markers } = lexicon;
    const matcher = new TokenMatcher(options.automaton, vocabulary);
    this.#lexicon = lexicon;
    this.#options = options;
    this.#matcher = matcher;
    this.#mask = mask;
    this.#forcing = options.automaton.open ? undefined : { matcher, vocabulary, tokenizer, mask: () => this.mask() };
    this.#text = new TurnText(options.stop);
    this.#stopTokens = options.stop.flatMap((marker) => markers.get(marker) ?? []);
    // These ride in the prompt's batch, so even one pays.
    this.#force(1);
  }

  get isOver(): boolean {
    return this.#finish !== undefined;
  }

  allows(token: number): boolean {
    return this.#matcher.allows(token) || (this.#stopTokens.includes(token) && this.#canEnd());
  }

  mask(): Uint32Array {
    const mask = this.#mask;
    this.#matcher.fillMask(mask);
    if (this.#stopTokens.length > 0 && this.#canEnd()) {
      for (let index = 0; index < this.#stopTokens.length; index++) {
        const token = this.#stopTokens[index];
        mask[token >>> 5] |= 1 << (token & 31);
      }
    }
    return mask;
  }

  /** Takes a sampled token, which is dropped if the turn was over before it. */
  step(token: number, kind: 'free' | 'corrected'): Step {
    if (!this.#finish) this.#accept(token, kind);
    const sampled = this.tokens.length;
    this.#force(this.#options.minForced);
    const tokens = this.#reports;
    this.#reports = [];
    const next = this.#finish ?? (this.tokens.length > sampled ? 'resume' : 'sample');
    return { tokens, text: this.#text.take(this.isOver), next };
  }

  #force(minTokens: number): void {
    if (!this.#forcing || this.#finish) return;
    for (const token of forcedTokens(this.#forcing, minTokens)) {
      this.#accept(token, 'forced');
      if (this.#finish) return;
    }
    if (this.#matcher.mustEnd()) this.#accept(this.#lexicon.end[0], 'forced');
  }

  #accept(token: number, kind: TokenReport['kind']): void {
    const { vocabulary, end, unused } = this.#lexicon;
    // llama.cpp picks a token even when all are banned.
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
